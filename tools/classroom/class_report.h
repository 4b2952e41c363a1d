// One self-contained page about a whole class.
#pragma once

#include "backends/kit.h"
#include "classroom/records.h"

namespace gpulab {

struct ClassReport {
    const Course& course;
    const std::vector<TermExercise>& exercises;
    const std::vector<Record>& records;
    std::vector<std::string> review, notes, changes;
    fs::path roofs; ///< Those of scored timing, which are drawn rather than the cache's.
    std::vector<Person> absent; ///< Those who are in a gradebook, and have no record.
};

/// Without names it has no class table and none of the three lists, and can be shown to the class.
std::string classReportPage(const Kit& kit, const ClassReport& report, bool withNames);

} // namespace gpulab
