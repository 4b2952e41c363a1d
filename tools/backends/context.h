// A submission that has been built, with all that is needed to run it.
#pragma once

#include "backends/build.h"

namespace gpulab {

struct JudgeContext {
    const Kit& kit;
    const RunOptions& run;
    const Exercise& exercise;
    const Problem& problem;
    const Build& build;
};

/// The seed of every analysed case: safety and technique marks never vary.
constexpr std::uint64_t fixedSeed = 1;

} // namespace gpulab
