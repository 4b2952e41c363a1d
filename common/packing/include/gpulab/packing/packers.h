/// @file
/// The two ways to hand MPI a view that is not contiguous.
#pragma once

#include <gpulab/detail/strides.h>

#include <utility>

namespace gpulab::packing {

/// A `Kokkos::View`.
template <typename T>
concept KokkosView = Kokkos::is_view<T>::value;

/// An execution space, such as `Kokkos::Cuda`.
template <typename T>
concept KokkosExecutionSpace = Kokkos::is_execution_space<T>::value;

/// The first three arguments of an MPI call. It keeps the memory and the datatype alive.
template <KokkosView View>
struct MpiArgs {
    View view;         ///< Pass its `data()`.
    Datatype datatype; ///< Committed.
    int count = 0;     ///< Of `datatype`.
};

namespace detail {

// `T` with a `*` for each dimension.
/// @cond
template <typename T, std::size_t Rank>
struct Starred : Starred<T*, Rank - 1> {};
template <typename T>
struct Starred<T, 0> : std::type_identity<T> {};
/// @endcond

} // namespace detail

/// Copies a view to and from a contiguous one in the same memory space.
///
/// The functions enqueue their work on `space` and do not wait for it: fence before MPI uses a
/// packed view, and before anything outside `space` uses an unpacked one.
template <KokkosView View>
struct DeepCopy {
    /// What the elements are packed into.
    using NonConstPackedView = Kokkos::View<
        typename detail::Starred<typename View::non_const_value_type, detail::rankOf<View>>::type,
        Kokkos::LayoutLeft, typename View::memory_space>;
    /// What MPI is given.
    using Args = MpiArgs<NonConstPackedView>;

    /// Returns uninitialised room for the elements of `src`, to receive into.
    /// @throws std::length_error if they are more than an `int` can count.
    template <KokkosExecutionSpace Space>
    static Args allocatePackedFor(const Space& space, const std::string& label, const View& src) {
        const int count = detail::elementCount(src);
        const auto allocate = [&]<std::size_t... D>(std::index_sequence<D...>) {
            return NonConstPackedView(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label),
                                      src.extent(D)...);
        };
        return {allocate(std::make_index_sequence<detail::rankOf<View>>()),
                datatypeOf<typename View::value_type>(), count};
    }

    /// Returns a packed copy of `src`, to send.
    template <KokkosExecutionSpace Space>
    static Args pack(const Space& space, const View& src) {
        Args args = allocatePackedFor(space, "gpulab::packing::DeepCopy", src);
        if (args.count > 0) {
            Kokkos::deep_copy(space, args.view, src);
        }
        return args;
    }

    /// Copies what was received into `dst`.
    template <KokkosExecutionSpace Space>
    static void unpackInto(const Space& space, const View& dst, const NonConstPackedView& packed) {
        if (packed.size() > 0) {
            Kokkos::deep_copy(space, dst, packed);
        }
    }
};

/// Allocates and copies nothing: a derived datatype tells MPI where the elements lie.
///
/// MPI then works on the view itself, so fence any work on it first.
template <KokkosView View>
struct MpiDatatype {
    /// The view itself.
    using NonConstPackedView = typename View::non_const_type;
    /// What MPI is given.
    using Args = MpiArgs<View>;

    /// Returns `src`, a datatype for all of it, and a count of 1.
    /// @throws std::length_error if its elements are more than an `int` can count.
    template <KokkosExecutionSpace Space>
    static Args allocatePackedFor(const Space& /*space*/, const std::string& /*label*/,
                                  const View& src) {
        return {src, detail::datatypeFor(src), 1};
    }

    /// The same.
    template <KokkosExecutionSpace Space>
    static Args pack(const Space& space, const View& src) {
        return allocatePackedFor(space, "", src);
    }

    /// Does nothing, since MPI has received into `dst`.
    template <KokkosExecutionSpace Space>
    static void unpackInto(const Space& /*space*/, const View& /*dst*/,
                           const NonConstPackedView& /*packed*/) {}
};

} // namespace gpulab::packing
