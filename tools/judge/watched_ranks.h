// The `safety` and `technique` stages of an exercise that runs on ranks.
#pragma once

#include "judge/safety.h"

namespace gpulab {

/// Builds the submission a second time, so that each access is seen, and runs its small cases.
Simulated watchRanks(const Kit& kit, const Exercise& exercise, const Problem& problem,
                     const Submission& submission);

} // namespace gpulab
