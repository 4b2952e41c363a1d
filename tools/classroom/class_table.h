// The table of all students in report.html.
#pragma once

#include "classroom/records.h"

namespace gpulab {

/// For assets/class.html. `absent` are in a gradebook, and have no record.
Json classTableOf(const std::vector<Record>& records, const std::vector<Person>& absent,
                  const std::vector<TermExercise>& exercises);

} // namespace gpulab
