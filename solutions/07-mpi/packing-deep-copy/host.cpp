#include "args.h"

namespace {

/// A face's place in the buffer. Both ranks see it with one layout, whatever their fields' are.
using Slot = Kokkos::View<double**, Kokkos::LayoutLeft, Space, Kokkos::MemoryUnmanaged>;

/// Returns the length of the message, for which `buffer` then has room.
int makeRoom(Buffer& buffer, const Faces& faces) {
    std::size_t count = 0;
    for (const Face& face : faces) {
        count += face.size();
    }
    if (buffer.size() < count) {
        buffer = Buffer(Kokkos::view_alloc(Kokkos::WithoutInitializing, "buffer"), count);
    }
    return static_cast<int>(count);
}

/// Returns the slot at `offset`, and moves `offset` past it.
Slot nextSlot(const Buffer& buffer, const Face& face, std::size_t& offset) {
    Slot slot(buffer.data() + offset, face.extent(0), face.extent(1));
    offset += face.size();
    return slot;
}

} // namespace

void sendFaces(const Space& space, const Faces& faces, Buffer& buffer, int to, MPI_Comm comm) {
    const int count = makeRoom(buffer, faces);
    std::size_t packed = 0;
    for (const Face& face : faces) {
        Kokkos::deep_copy(space, nextSlot(buffer, face, packed), face);
    }
    space.fence(); // One for all the copies.
    MPI_Send(buffer.data(), count, MPI_DOUBLE, to, 0, comm);
}

void receiveFaces(const Space& space, const Faces& faces, Buffer& buffer, int from, MPI_Comm comm) {
    const int length = makeRoom(buffer, faces);
    MPI_Recv(buffer.data(), length, MPI_DOUBLE, from, 0, comm, MPI_STATUS_IGNORE);
    std::size_t unpacked = 0;
    for (const Face& face : faces) {
        Kokkos::deep_copy(space, face, nextSlot(buffer, face, unpacked));
    }
    space.fence(); // The next message will overwrite the buffer.
}
