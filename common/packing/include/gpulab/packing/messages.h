/// @file
/// Sending and receiving views. Each function follows the work that is already on `space`.
///
/// With `MPI_PROC_NULL` as the other rank they do nothing. They throw std::length_error for a view
/// of more elements than an `int` can count, and MessageError if MPI fails.
///
/// With DeepCopy they keep up to 256 MiB of buffers for later messages, until Kokkos is finalized.
#pragma once

#include <gpulab/detail/spare_buffers.h>
#include <gpulab/packing/packers.h>
#include <gpulab/packing/request.h>

namespace gpulab::packing {

namespace detail {

/// DeepCopy would only copy a view that lies in wire order already.
template <typename Packer, typename View>
bool needsNoPacking(const View& view) {
    return std::is_same_v<Packer, DeepCopy<View>> &&
           (elementCount(view) == 0 || Loops(view).contiguous());
}

template <typename View>
MpiArgs<View> asItIs(const View& view) {
    return {view, datatypeOf<typename View::value_type>(), elementCount(view)};
}

/// What DeepCopy::allocatePackedFor() gives, but in memory that is used again.
template <typename View>
struct LentArgs : DeepCopy<View>::Args {
    explicit LentArgs(const View& src)
        : loan(borrowBuffer<typename View::memory_space>(elementCount(src) * sizeof(Element))) {
        this->view = [&]<std::size_t... D>(std::index_sequence<D...>) {
            return Packed(reinterpret_cast<Element*>(loan.data()), src.extent(D)...);
        }
        (std::make_index_sequence<rankOf<View>>());
        this->datatype = datatypeOf<Element>();
        this->count = elementCount(src);
    }

    using Element = typename View::non_const_value_type;
    using Packed = typename DeepCopy<View>::NonConstPackedView;
    Kokkos::View<char*, typename View::memory_space> loan;
};

template <typename Packer, typename Space, typename View>
auto roomFor(const Space& space, const View& view) {
    if constexpr (std::is_same_v<Packer, DeepCopy<View>>) {
        return LentArgs<View>(view);
    } else {
        return Packer::allocatePackedFor(space, "gpulab::packing::irecv", view);
    }
}

template <typename Packer, typename Space, typename View>
auto packed(const Space& space, const View& view) {
    if constexpr (std::is_same_v<Packer, DeepCopy<View>>) {
        LentArgs<View> args(view);
        Kokkos::deep_copy(space, args.view, view);
        return args;
    } else {
        return Packer::pack(space, view);
    }
}

} // namespace detail

/// Starts to send `view`, which must not change until the request is complete.
template <template <typename> class Packer = DeepCopy, KokkosExecutionSpace Space, KokkosView View>
Request isend(const Space& space, const View& view, int to, int tag, MPI_Comm comm) {
    const auto start = [&](const auto& args) {
        space.fence();
        detail::Transfer transfer{MPI_REQUEST_NULL, comm, args.datatype, {}, [args] {}};
        detail::check(
            MPI_Isend(args.view.data(), args.count, args.datatype, to, tag, comm, &transfer.handle),
            "MPI_Isend");
        return Request(std::move(transfer));
    };
    if (to == MPI_PROC_NULL) {
        return {};
    }
    return detail::needsNoPacking<Packer<View>>(view)
               ? start(detail::asItIs(view))
               : start(detail::packed<Packer<View>>(space, view));
}

/// Starts to receive into `view`, which must not be used until the request is complete.
///
/// Unlike recv(), this cannot look at a message first, and so relies on MPI to cut off one that is
/// too long. Open MPI 4 and 5 fail to with large ones, unless their single copies are off.
template <template <typename> class Packer = DeepCopy, KokkosExecutionSpace Space, KokkosView View>
Request irecv(const Space& space, const View& view, int from, int tag, MPI_Comm comm) {
    static_assert(!std::is_const_v<typename View::value_type>, "a const view cannot receive");
    const auto start = [&](const auto& args, std::function<void()> finish) {
        space.fence(); // Earlier work may still use the memory that MPI is about to write.
        detail::Transfer transfer{MPI_REQUEST_NULL, comm, args.datatype, detail::elementCount(view),
                                  std::move(finish)};
        detail::check(MPI_Irecv(args.view.data(), args.count, args.datatype, from, tag, comm,
                                &transfer.handle),
                      "MPI_Irecv");
        return Request(std::move(transfer));
    };
    if (from == MPI_PROC_NULL) {
        return {};
    }
    if (detail::needsNoPacking<Packer<View>>(view)) {
        return start(detail::asItIs(view), [view] {});
    }
    const auto args = detail::roomFor<Packer<View>>(space, view);
    return start(args, [space, view, args] {
        Packer<View>::unpackInto(space, view, args.view);
        space.fence();
    });
}

/// Sends `view`, and returns when it may be changed.
template <template <typename> class Packer = DeepCopy, KokkosExecutionSpace Space, KokkosView View>
void send(const Space& space, const View& view, int to, int tag, MPI_Comm comm) {
    isend<Packer>(space, view, to, tag, comm).wait();
}

/// Receives into `view`, and returns when it is unpacked and fenced.
/// @throws MessageError if the message has another number of elements.
template <template <typename> class Packer = DeepCopy, KokkosExecutionSpace Space, KokkosView View>
void recv(const Space& space, const View& view, int from, int tag, MPI_Comm comm) {
    const int expected = detail::elementCount(view);
    MPI_Status status{};
    detail::check(MPI_Probe(from, tag, comm, &status), "MPI_Probe");
    detail::refuseIfTooLong(status, datatypeOf<typename View::value_type>(), expected, comm);
    irecv<Packer>(space, view, status.MPI_SOURCE, status.MPI_TAG, comm).wait();
}

} // namespace gpulab::packing
