// Finds a solution's lines in what students are about to be given.
#pragma once

#include "course/course.h"

namespace gpulab {

/// A statement of the solution that `text` spells out, and that neither the starter nor the problem
/// has. White space does not count.
std::optional<std::string> solutionLineIn(const Exercise& exercise, const std::string& text);

/// One sentence for each file that gives a solution of `course` away. `files` are by their paths
/// in the course. An exercise with no solution at hand is passed over.
std::vector<std::string> findLeaks(const Course& course,
                                   const std::map<std::string, std::string>& files);

} // namespace gpulab
