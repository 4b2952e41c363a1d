// What `verify` can say of an exercise without running any student's code.
#pragma once

#include "course/mistakes.h"

#include <gpulab/problem.h>

namespace gpulab {

/// What the lab sheet, starter, hints, rubric and mistakes lack, if anything.
std::optional<std::string> missingParts(const Exercise& exercise,
                                        const std::vector<Variant>& variants);

/// An answer that takes no work and passes all the cases, if there is one.
std::optional<std::string> acceptedShortcut(const Problem& problem, std::uint64_t seed);

/// One sentence for each prerequisite that does not come earlier in the course.
std::vector<std::string> unmetPrerequisites(const Course& course, const Exercise& exercise);

} // namespace gpulab
