#include <gpulab/detail/launch_rules.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab::detail {
namespace {

constexpr int outOfResources = -5;
constexpr int invalidDimension = -53;
constexpr int invalidGroupSize = -54;
constexpr int invalidItemSize = -55;
constexpr int invalidGlobalSize = -63;

std::string text(const Extent& extent, unsigned dimensions) {
    return fmt::format("{}", fmt::join(extent.begin(), extent.begin() + dimensions, "x"));
}

std::optional<BrokenRule> checkGroup(const LaunchShape& shape, const Extent& local,
                                     const LaunchLimits& limits) {
    const double items = 1.0 * static_cast<double>(local[0]) * static_cast<double>(local[1]) *
                         static_cast<double>(local[2]);
    if (items == 0) {
        return BrokenRule{invalidGroupSize,
                          fmt::format("the group size {} has a zero in it. Give the global and "
                                      "the group size the same number of dimensions",
                                      text(local, shape.dimensions))};
    }
    if (items > static_cast<double>(limits.groupSize)) {
        return BrokenRule{invalidGroupSize,
                          fmt::format("a group of {} has {:.0f} work-items, but at most {} fit",
                                      text(local, shape.dimensions), items, limits.groupSize)};
    }
    for (unsigned d = 0; d < shape.dimensions; ++d) {
        if (local[d] > limits.groupExtent[d]) {
            return BrokenRule{
                invalidItemSize,
                fmt::format("the group size in dimension {} is {}, but at most {} fit", d, local[d],
                            limits.groupExtent[d])};
        }
        if (const std::size_t rest = shape.global[d] % local[d]; rest != 0) {
            return BrokenRule{invalidGroupSize,
                              fmt::format("in dimension {}, the group size {} does not divide the "
                                          "global size {}. The next multiple is {}",
                                          d, local[d], shape.global[d],
                                          shape.global[d] - rest + local[d])};
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<BrokenRule> checkLaunch(const LaunchShape& shape, const LaunchLimits& limits) {
    if (shape.dimensions < 1 || shape.dimensions > 3) {
        return BrokenRule{invalidDimension,
                          fmt::format("it has {} dimensions, not 1, 2 or 3", shape.dimensions)};
    }
    for (unsigned d = 0; d < shape.dimensions; ++d) {
        if (shape.global[d] == 0) {
            return BrokenRule{invalidGlobalSize,
                              fmt::format("the global size {} has a zero in it. Was a division "
                                          "rounded down?",
                                          text(shape.global, shape.dimensions))};
        }
    }
    if (limits.requiredGroup[0] != 0 && shape.local != limits.requiredGroup) {
        return BrokenRule{invalidGroupSize,
                          fmt::format("the kernel requires groups of {}, but got {}",
                                      text(limits.requiredGroup, 3),
                                      shape.local ? text(*shape.local, 3) : "no group size")};
    }
    if (shape.localBytes > limits.localBytes) {
        return BrokenRule{outOfResources,
                          fmt::format("a group needs {} bytes of local memory, but there are {}",
                                      shape.localBytes, limits.localBytes)};
    }
    return shape.local ? checkGroup(shape, *shape.local, limits) : std::nullopt;
}

} // namespace gpulab::detail
