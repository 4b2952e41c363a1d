// The rules that a kernel launch must keep, stated with the launch's own numbers.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

namespace gpulab::detail {

using Extent = std::array<std::size_t, 3>;

struct LaunchShape {
    unsigned dimensions = 1;
    Extent global{1, 1, 1};
    std::optional<Extent> local; ///< Absent when the driver is left to choose.
    std::size_t localBytes = 0;
};

struct LaunchLimits {
    std::size_t groupSize = 0;
    Extent groupExtent{};
    Extent requiredGroup{}; ///< From `reqd_work_group_size`; zeros without it.
    std::size_t localBytes = 0;
};

struct BrokenRule {
    int status; ///< What a strict OpenCL 1.2 driver answers.
    std::string explanation;
};

std::optional<BrokenRule> checkLaunch(const LaunchShape& shape, const LaunchLimits& limits);

} // namespace gpulab::detail
