/// @file
/// Kernel launches that are checked: types when the host code compiles, the signature when the
/// kernel is named, and values and shapes at each launch.
/// @code
/// using Twice = gpulab::KernelRef<void(Buffer<const float>, Buffer<float>, int)>;
/// const Twice twice(resources, "kernel.cl", "twice");
/// gpulab::launchKernel(resources, gpulab::groupsCovering(n, 256), 256, twice, in, out, n);
/// @endcode
#pragma once

#include <gpulab/detail/parameters.h>

namespace gpulab {

/// In a KernelRef's signature, a `local T*` parameter. It must be the last. The caller passes no
/// argument for it: its size in bytes is given to LaunchOn.
template <typename T>
struct Local {};

/// A kernel with its signature, such as `KernelRef<void(Buffer<float>, int)>`.
template <typename Signature>
class KernelRef;

/// Each of `Params` is a gpulab::Buffer, a gpulab::Local, a number, a vector such as `cl_float4`,
/// or a plain struct. Copies share the kernel, and several threads may launch it.
template <typename... Params>
class KernelRef<void(Params...)> {
public:
    /// Takes `kernel`, whose program must have been built with `-cl-kernel-arg-info`.
    /// @throws LaunchError if its parameters differ from `Params` in number, address space or type,
    ///         or it may write to a buffer of `const`. Behind a typedef or struct, only a value's
    ///         size can be checked.
    explicit KernelRef(cl::Kernel kernel,
                       std::source_location where = std::source_location::current())
        : checked_(std::make_shared<detail::CheckedKernel>(
              std::move(kernel),
              std::vector<detail::Parameter>{detail::Passing<Params>::parameter()...}, where)) {}

    /// Takes `resources.kernel(file, name, options)`, and checks it in the same way.
    KernelRef(Resources& resources, const std::string& file, const std::string& name,
              const std::string& options = "",
              std::source_location where = std::source_location::current())
        : KernelRef(resources.kernel(file, name, options), where) {}

    /// The kernel, for queries. Arguments set through it are overwritten by the next launch.
    const cl::Kernel& kernel() const { return checked_->kernel(); }

private:
    friend struct detail::KernelAccess;

    std::shared_ptr<detail::CheckedKernel> checked_;
};

/// Enqueues `grid` groups of `block` work-items, and returns the event; in a dry run it makes all
/// the checks and returns an empty event.
///
/// There must be one argument for each parameter. A `Buffer<T>` converts to a `Buffer<const T>`,
/// and a number to any type that holds exactly its value: `0.1` is refused for a `float`, and
/// `0.1f` is not.
/// @throws LaunchError, before anything is enqueued, naming the rule that is broken.
template <typename... Params, typename... Given>
requires detail::RightNumberOfArguments<detail::Signature<Params...>, Given...> &&
    detail::RightTypesOfArguments<detail::Signature<Params...>, Given...>
        cl::Event launchKernel(LaunchOn where, Dim3 grid, Dim3 block,
                               const KernelRef<void(Params...)>& kernel,
                               const Given&... arguments) {
    using Declared = detail::Signature<Params...>;
    detail::CheckedKernel& checked = detail::KernelAccess::of(kernel);
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        // The converted values are temporaries, which live until the launch returns.
        return checked.launch(
            where, grid, block,
            std::array<detail::Argument, sizeof...(Given)>{Declared::template At<Index>::argument(
                Declared::template At<Index>::convert(arguments, checked, where, Index))...});
    }
    (std::index_sequence_for<Given...>());
}

/// Returns how many groups of `block` are sure to be resident at once, with the local memory that
/// `where` asks for. OpenCL tells nothing of occupancy, so this is one for each compute unit, or 0
/// if the driver does not promise that even one fits.
template <typename Signature>
std::size_t maxCooperativeGroups(LaunchOn where, const KernelRef<Signature>& kernel, Dim3 block) {
    return detail::KernelAccess::of(kernel).maxCooperativeGroups(where, block);
}

} // namespace gpulab
