// The zip files in returns/, with which Moodle and Canvas hand the feedback to the students.
#pragma once

#include "classroom/classroom.h"

namespace gpulab {

/// One for each exercise and platform that work came from, by their paths in the output folder.
/// `summary` is told about those of the exercises `named`.
FileTree returnFiles(const Kit& kit, const Course& course, const Store& store,
                     const Classroom& classroom, const std::vector<Record>& records,
                     const std::vector<std::string>& named, GradingSummary& summary);

} // namespace gpulab
