// The part of a KernelRef that does not depend on its signature.
#pragma once

#include <gpulab/detail/launch_rules.h>
#include <gpulab/launch_on.h>

#include <mutex>
#include <span>
#include <vector>

namespace gpulab::detail {

/// One parameter, as the host declares it.
struct Parameter {
    enum class Kind : std::uint8_t { Value, Buffer, ConstBuffer, Local };

    Kind kind;
    std::string type; ///< Of the value or the elements, in OpenCL C; empty for a struct.
    std::size_t bytes;
};

struct Argument {
    const void* data;
    std::size_t bytes;
    bool fromDryRun = false;
};

class CheckedKernel {
public:
    /// @throws LaunchError if the kernel's real parameters differ.
    CheckedKernel(cl::Kernel kernel, const std::vector<Parameter>& declared,
                  std::source_location where);

    /// `arguments` are those before any Local parameter.
    cl::Event launch(const LaunchOn& on, Dim3 grid, Dim3 block,
                     std::span<const Argument> arguments);

    [[noreturn]] void refuseValue(const LaunchOn& on, std::size_t index, long double value) const;
    std::size_t maxCooperativeGroups(const LaunchOn& on, Dim3 block) const;
    const cl::Kernel& kernel() const { return kernel_; }

private:
    struct Target {
        cl_device_id device;
        LaunchLimits limits;
        std::size_t staticLocalBytes, promisedGroupSize, computeUnits;
    };

    const Target& targetOf(const LaunchOn& on) const;
    LaunchShape validate(const LaunchOn& on, Dim3 grid, Dim3 block) const;
    [[noreturn]] void refuse(const LaunchOn& on, cl_int status, const std::string& rule) const;

    cl::Kernel kernel_;
    std::string name_;
    std::vector<std::string> parameters_; ///< As the kernel spells them: "int n".
    std::size_t localElementBytes_ = 0;   ///< 0 if it has no Local parameter.
    std::vector<Target> targets_;
    std::mutex mutex_; ///< A kernel object holds its arguments until it is enqueued.
};

/// The way into a KernelRef. Clang 16 cannot befriend a constrained function template.
struct KernelAccess {
    static CheckedKernel& of(const auto& reference) { return *reference.checked_; }
};

} // namespace gpulab::detail
