// mistakes.toml and cuda-mistakes.toml: small edits of a solution, each with the verdict that it
// must get.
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

/// The name of the file that lists the variants of the solution in that language.
constexpr const char* variantsFile(Language language) {
    return language == Language::Cuda ? "cuda-mistakes.toml" : "mistakes.toml";
}

/// The mistakes, then the other approaches, in the exercise's language. There are none without
/// the file.
/// @throws UsageError if an edit does not apply.
std::vector<Variant> readVariants(const Exercise& exercise);

} // namespace gpulab
