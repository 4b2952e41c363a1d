/// @file
/// Sending and receiving views. Each function follows the work that is already on `space`.
///
/// With `MPI_PROC_NULL` as the other rank they do nothing. They throw std::length_error for a view
/// of more elements than an `int` can count, and MessageError if MPI fails.
///
/// With DeepCopy they keep up to 256 MiB of buffers for later messages, until Kokkos is finalized.
#pragma once

#include <gpulab/detail/guarded_buffer.h>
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
auto receiveBufferFor(const Space& space, const View& view) {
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

/// Whether a message is known to fit the view. If it is not, the receive needs a GuardedBuffer.
enum class Length { Fits, Unknown };

template <typename Packer, typename Space, typename View>
Request startReceive(const Space& space, const View& view, int from, int tag, MPI_Comm comm,
                     Length length) {
    static_assert(!std::is_const_v<typename View::value_type>, "a const view cannot receive");
    const auto start = [&](const auto& args, const std::function<void()>& finish) {
        Transfer transfer{MPI_REQUEST_NULL,   comm,   args.datatype,
                          elementCount(view), finish, sizeof(typename View::value_type)};
        int count = args.count;
        if (length == Length::Unknown) {
            const GuardedBuffer<std::decay_t<decltype(args.view)>> guarded(
                args.view.data(), args.count, args.datatype);
            transfer.datatype = guarded.datatype;
            transfer.finish = [guarded, finish] { finish(); };
            count = 1;
        }
        space.fence(); // Earlier work may still use the memory that MPI is about to write.
        check(MPI_Irecv(args.view.data(), count, transfer.datatype, from, tag, comm,
                        &transfer.handle),
              "MPI_Irecv");
        return Request(std::move(transfer));
    };
    if (from == MPI_PROC_NULL) {
        return {};
    }
    if (needsNoPacking<Packer>(view)) {
        return start(asItIs(view), [view] {});
    }
    const auto args = receiveBufferFor<Packer>(space, view);
    return start(args, [space, view, args] {
        Packer::unpackInto(space, view, args.view);
        space.fence();
    });
}

/// Takes a waiting message out of the way of later ones.
template <typename View>
void dropMessage(const MPI_Status& status, MPI_Comm comm) {
    const GuardedBuffer<View> guarded(MPI_BOTTOM, 0, MPI_BYTE);
    const ErrorsReturn quiet(comm);
    MPI_Recv(MPI_BOTTOM, 1, guarded.datatype, status.MPI_SOURCE, status.MPI_TAG, comm,
             MPI_STATUS_IGNORE);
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
/// A message that is too long writes nothing outside the view. That keeps MPI from copying a large
/// one in a single step, which recv() still allows.
template <template <typename> class Packer = DeepCopy, KokkosExecutionSpace Space, KokkosView View>
Request irecv(const Space& space, const View& view, int from, int tag, MPI_Comm comm) {
    return detail::startReceive<Packer<View>>(space, view, from, tag, comm,
                                              detail::Length::Unknown);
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
    constexpr std::size_t elementBytes = sizeof(typename View::value_type);
    if (const std::size_t bytes = detail::bytesOf(status);
        bytes > static_cast<std::size_t>(expected) * elementBytes) {
        detail::dropMessage<View>(status, comm);
        detail::failOnSize(expected, status.MPI_SOURCE, detail::lengthText(bytes, elementBytes));
    }
    detail::startReceive<Packer<View>>(space, view, status.MPI_SOURCE, status.MPI_TAG, comm,
                                       detail::Length::Fits)
        .wait();
}

} // namespace gpulab::packing
