#include "args.h"

namespace {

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

// TODO: a function that returns one face of a grid, and one that fills all six ghost faces from the
// neighbours (about 35 lines).

} // namespace

Share shareOf(int cells, int parts, int part) {
    // TODO: 7 cells among 3 parts might be 3, 2 and 2 (2 lines).
    return {0, cells};
}

void jacobi(const Space& space, Block& block, int steps, MPI_Comm comm) {
    // TODO: exchange the ghost faces ahead of each step, and wait for the last (2 lines).
    for (int step = 0; step < steps; ++step) {
        sweep(space, block.u, block.next);
        std::swap(block.u, block.next);
    }
}
