// Finds a solution's lines in what students are about to be given.
#pragma once

#include "course/course.h"

namespace gpulab {

/// Beside a solution. It lists the `lines` of it that students may see, and the `files` of the
/// course that may show any. Both functions honour it, and throw UsageError if it is bad.
constexpr const char* allowedLeaksFile = "allowed-leaks.toml";

/// A statement of the solution that a hint spells out, and that neither the starter nor the problem
/// has. White space does not count.
std::optional<std::string> solutionLineInHints(const Exercise& exercise);

/// One sentence for each place that gives a solution of `course` away. `files` are by their paths
/// in the course. An exercise with no solution at hand is passed over.
std::vector<std::string> findLeaks(const Course& course,
                                   const std::map<std::string, std::string>& files);

} // namespace gpulab
