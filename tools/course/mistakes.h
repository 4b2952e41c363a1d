// mistakes.toml: small edits of a solution, each with the verdict that it must get.
#pragma once

#include "course/submission.h"

namespace gpulab {

struct Variant {
    std::string name;
    Submission submission;
    std::optional<FindingKind> finding; ///< Absent for another correct approach.
    Stage stage = Stage::Correctness;
    std::optional<SourceLocation> place; ///< A line that the finding must name.
};

/// The mistakes, then the other approaches. @throws UsageError if an edit does not apply.
std::vector<Variant> readVariants(const Exercise& exercise);

} // namespace gpulab
