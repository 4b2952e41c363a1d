/// @file
/// Where and in what shape a kernel is launched. Include <gpulab/launch.h> to launch one.
#pragma once

#include <gpulab/resources.h>

#include <array>
#include <concepts>
#include <initializer_list>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <utility>

namespace gpulab {
namespace detail {
class CheckedKernel;
}

/// A launch, or a kernel's declared signature, broke a rule. `what()` begins with the caller's
/// file, line and function.
class LaunchError : public std::runtime_error {
public:
    /// `status` is the OpenCL code that comes closest.
    LaunchError(cl_int status, const std::string& rule, std::source_location where);

    /// The OpenCL code, such as `CL_INVALID_WORK_GROUP_SIZE`.
    cl_int status() const { return status_; }

    /// The broken rule with its numbers, without the location.
    const char* rule() const { return what() + ruleStart_; }

    /// The caller.
    const std::source_location& where() const { return where_; }

private:
    cl_int status_;
    std::size_t ruleStart_;
    std::source_location where_;
};

/// One, two or three sizes: `256`, `{16, 16}`.
class Dim3 {
public:
    /// @throws std::invalid_argument if a size is negative.
    template <std::integral... Sizes>
    requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3) Dim3(Sizes... sizes) {
        if ((std::cmp_less(sizes, 0) || ...)) {
            throw std::invalid_argument("a size of a launch is negative");
        }
        ((sizes_[dimensions_++] = static_cast<std::size_t>(sizes)), ...);
    }

    /// How many sizes were given.
    unsigned dimensions() const { return dimensions_; }

    /// The size in a dimension from 0 to 2; 1 in those that were not given.
    std::size_t operator[](unsigned dimension) const { return sizes_.at(dimension); }

private:
    std::array<std::size_t, 3> sizes_{1, 1, 1};
    unsigned dimensions_ = 0;
};

/// Returns the fewest groups of `block` work-items that cover `size`.
/// @throws std::invalid_argument if `block` has a zero in it.
Dim3 groupsCovering(Dim3 size, Dim3 block);

/// A request that goes with a launch. See cooperative() and localMemoryCarveout().
class LaunchAttribute {
    /// @cond
    friend LaunchAttribute cooperative();
    friend LaunchAttribute localMemoryCarveout(int percent);
    friend class LaunchOn;
    /// @endcond

    explicit LaunchAttribute(std::optional<int> carveout) : carveout_(carveout) {}
    std::optional<int> carveout_;
};

/// Refuses a grid of more groups than maxCooperativeGroups(), for kernels whose groups wait for
/// one another. OpenCL itself does not promise that even those run at once.
inline LaunchAttribute cooperative() {
    return LaunchAttribute(std::nullopt);
}

/// Asks for `percent`, from 0 to 100, of the on-chip memory as local memory. The launch checks the
/// range; OpenCL has no way to pass the hint on, so every driver ignores it.
inline LaunchAttribute localMemoryCarveout(int percent) {
    return LaunchAttribute(percent);
}

/// The first argument of launchKernel(): `resources`, `queue`, or `{resources, localBytes,
/// {cooperative()}}`. It can be neither copied nor moved, so a stored one cannot be launched, and
/// the location that it captures is always the launch's own.
class LaunchOn {
public:
    /// On the handle's queue; a dry run if the handle is one. `localBytes` is the size of the
    /// kernel's gpulab::Local parameter.
    LaunchOn(const Resources& resources, std::size_t localBytes = 0,
             std::initializer_list<LaunchAttribute> attributes = {},
             std::source_location where = std::source_location::current())
        : LaunchOn(resources.queue(), resources.isDryRun(), localBytes, attributes, where) {}

    /// On a bare queue. With `skip`, the launch is checked and not made. Only a `bool` will do, so
    /// that a size of local memory in its place does not silently skip the launch.
    template <std::same_as<bool> Flag = bool>
    LaunchOn(const cl::CommandQueue& queue, Flag skip = false, std::size_t localBytes = 0,
             std::initializer_list<LaunchAttribute> attributes = {},
             std::source_location where = std::source_location::current())
        : queue_(queue()), skip_(skip), localBytes_(localBytes), where_(where) {
        for (const LaunchAttribute& attribute : attributes) {
            cooperative_ = cooperative_ || !attribute.carveout_;
            carveout_ = attribute.carveout_.value_or(carveout_);
        }
    }

    LaunchOn(const LaunchOn&) = delete;
    LaunchOn& operator=(const LaunchOn&) = delete;

private:
    friend class detail::CheckedKernel;

    cl_command_queue queue_;
    bool skip_;
    bool cooperative_ = false;
    int carveout_ = 0;
    std::size_t localBytes_;
    std::source_location where_;
};

} // namespace gpulab
