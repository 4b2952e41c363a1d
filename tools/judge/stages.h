// Decides each stage from the evidence. These functions are pure, and none sees another's check.
// A check with findings is failed later, by giveMarks(), unless the rubric waives them.
#pragma once

#include "judge/evidence.h"

namespace gpulab {

Check decideStage(Stage stage, const Evidence& evidence, const Rubric& rubric);

Check decidePrivateCases(const PrivateRun& run);

/// Reasons for a person to look at the verdict.
std::vector<std::string> reasonsForReview(const Evidence& evidence, const Rubric& rubric);

} // namespace gpulab
