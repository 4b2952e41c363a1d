// Runs a few groups of a launch, and scales what they do up to all of them.
#pragma once

#include "engine/checks/usage_meter.h"
#include "engine/runtime/executor.h"

namespace gpulab::engine {

/// It holds for every launch of the kernel with the same grid and arguments, unless `followsData`.
struct LaunchSample {
    Residency residency;
    Profile profile;
    Measurements all; ///< But `arrays` has the means for one group.
    double hottestAtomicCycles = 0;
    std::uint64_t steps = 0;
    bool guessed = false, followsData = false;
    /// Why there is nothing else, as in "a group takes too many steps".
    std::string failure;
};

/// The registers of a work-item, and how many it would want beyond those.
std::pair<std::uint32_t, std::uint32_t> registersOf(const Kernel& kernel, const Gpu& gpu,
                                                    std::uint64_t items);

/// For an optimised kernel. It takes at most about `stepLimit` steps, however large the grid.
/// @throws std::bad_alloc
LaunchSample sampleLaunch(const Gpu& gpu, const Kernel& kernel, const Grid& grid,
                          std::span<const Argument> arguments, const CudaContext& cuda,
                          std::uint64_t stepLimit);

} // namespace gpulab::engine
