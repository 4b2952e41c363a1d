// points.csv, in which the instructor gives the points of a rubric's parts by hand, and adjusts
// marks.
#pragma once

#include "classroom/instructor_table.h"
#include "classroom/students.h"
#include "course/grading_policy.h"

namespace gpulab {

struct HandRow {
    std::map<std::string, double> parts; ///< By their names in the rubric.
    std::optional<double> adjustment;
    std::string comment;
    std::string place; ///< Its file and line.
    std::string row;   ///< Changes when what the row says does.
};

/// By student and exercise.
using HandRows = std::map<std::pair<StudentIndex, std::string>, std::vector<HandRow>>;

/// By exercise.
using HandParts = std::map<std::string, std::vector<HandPart>>;

/// What the file starts as, with a column for each name among `parts`.
std::string handPointsTemplate(const HandParts& parts);

/// Rows for an exercise that `parts` lacks are left out, since its students may not be known yet,
/// or any more. @throws UsageError naming the line.
HandRows readHandRows(const fs::path& file, const Maxima& maxima, const HandParts& parts,
                      const Students& students);

} // namespace gpulab
