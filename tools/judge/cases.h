// Runs cases on the device, and compares each with the reference.
#pragma once

#include "backends/analysis.h"
#include "backends/assess.h"

namespace gpulab {

/// All that it takes to make a case's inputs again.
struct CaseId {
    Sizes sizes;
    std::uint64_t seed = 0;
    Draw draw = Draw::Reals;
};

struct CaseResults {
    std::size_t count = 0; ///< Of the cases that were run.
    Assessment assessment; ///< Of the smallest failing case.
    CaseId failed;
    KernelCases kernels;
    std::string output, outputCase;
};

/// Runs each case with small integers and then with reals, and stops at the first that fails.
CaseResults runCases(const JudgeContext& context, WorkerProcess& worker,
                     std::span<const Sizes> cases, std::uint64_t seed);

void noteKernels(KernelCases& kernels, const Run& run, const Sizes& sizes);

} // namespace gpulab
