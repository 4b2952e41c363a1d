// The `correctness` stage, whose first case is also where the kernels get built.
#pragma once

#include "judge/trial.h"

namespace gpulab {

struct Correctness {
    std::size_t cases = 0; ///< That were run.
    Assessment assessment; ///< Of the smallest failing case.
    Sizes failedSizes;
    Draw failedDraw = Draw::Reals;
    KernelCases kernels;
    std::string output, outputCase;
};

/// Runs each case with small integers and then with reals.
Correctness checkCorrectness(const Trial& trial, WorkerProcess& worker,
                             std::span<const Sizes> cases, std::uint64_t seed);

} // namespace gpulab
