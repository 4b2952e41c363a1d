// What every stage works on.
#pragma once

#include "judge/assess.h"

namespace gpulab {

struct Trial {
    const Kit& kit;
    const Exercise& exercise;
    const Problem& problem;
    const Build& build;
};

/// The first case on which the device ran each kernel, by its name and build options.
using KernelCases = std::map<std::pair<std::string, std::string>, Sizes>;

inline void noteKernels(KernelCases& kernels, const Run& run, const Sizes& sizes) {
    for (const protocol::KernelUse& use : run.report.kernels) {
        kernels.try_emplace({use.name, use.buildOptions}, sizes);
    }
}

/// The seed of every simulated case: safety and technique marks never vary.
constexpr std::uint64_t fixedSeed = 1;

} // namespace gpulab
