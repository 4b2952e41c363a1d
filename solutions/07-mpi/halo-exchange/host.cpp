#include "args.h"

namespace {

namespace packing = gpulab::packing;
using Face = Kokkos::View<double**, Kokkos::LayoutStride, Space>;

/// Enqueues one step: each cell of `next` becomes the mean of its six neighbours in `u`.
void sweep(const Space& space, const Grid& u, const Grid& next) {
    using Lines =
        Kokkos::MDRangePolicy<Space, Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>;
    const int nx = u.extent_int(0) - 2;
    Kokkos::parallel_for(
        "sweep", Lines(space, {1, 1}, {u.extent_int(1) - 1, u.extent_int(2) - 1}),
        KOKKOS_LAMBDA(int y, int z) {
            for (int x = 1; x <= nx; ++x) {
                next(x, y, z) = (u(x - 1, y, z) + u(x + 1, y, z) + u(x, y - 1, z) + u(x, y + 1, z) +
                                 u(x, y, z - 1) + u(x, y, z + 1)) /
                                6;
            }
        });
}

/// The plane `index` across dimension `d`. It leaves out the ghost edges, which two planes share.
Face faceOf(const Grid& u, int d, int index) {
    const auto inner = [&](int across) { return std::pair(1, u.extent_int(across) - 1); };
    if (d == 0) {
        return Kokkos::subview(u, index, inner(1), inner(2));
    }
    if (d == 1) {
        return Kokkos::subview(u, inner(0), index, inner(2));
    }
    return Kokkos::subview(u, inner(0), inner(1), index);
}

void exchange(const Space& space, const Block& block, MPI_Comm comm) {
    const int upward = 0;
    const int downward = 1;
    std::vector<packing::Request> requests;
    for (int d = 0; d < 3; ++d) {
        const int n = block.u.extent_int(d) - 2;
        const auto face = [&](int index) { return faceOf(block.u, d, index); };
        requests.push_back(packing::irecv(space, face(0), block.below[d], upward, comm));
        requests.push_back(packing::irecv(space, face(n + 1), block.above[d], downward, comm));
        requests.push_back(packing::isend(space, face(n), block.above[d], upward, comm));
        requests.push_back(packing::isend(space, face(1), block.below[d], downward, comm));
    }
    packing::waitAll(requests);
}

} // namespace

Share shareOf(int cells, int parts, int part) {
    const int longer = cells % parts; // The first parts take one cell more.
    return {part * (cells / parts) + std::min(part, longer),
            cells / parts + (part < longer ? 1 : 0)};
}

void jacobi(const Space& space, Block& block, int steps, MPI_Comm comm) {
    for (int step = 0; step < steps; ++step) {
        exchange(space, block, comm);
        sweep(space, block.u, block.next);
        std::swap(block.u, block.next);
    }
    space.fence();
}
