// What `verify` can say of an exercise without running any student's code.
#pragma once

#include "course/mistakes.h"

#include <gpulab/problem.h>

namespace gpulab {

/// Each is a sentence that begins "it needs" or "it could do with".
struct MissingParts {
    std::optional<std::string> faults; ///< Those that would harm a student.
    std::optional<std::string> advice; ///< Those that the kit's own course has as a rule.
};

/// What the lab sheet, starter, hints, rubric and mistakes lack. If `strict`, all are faults.
MissingParts missingParts(const Exercise& exercise, const std::vector<Variant>& variants,
                          bool strict);

/// An answer that takes no work and passes all the cases, if there is one.
std::optional<std::string> acceptedShortcut(const Problem& problem, std::uint64_t seed);

} // namespace gpulab
