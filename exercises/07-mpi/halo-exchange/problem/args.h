#pragma once

#include <gpulab/packing.h>
#include <gpulab/ranks.h>

#include <array>
#include <limits>

using Space = gpulab::Space;

/// Indexed (x, y, z), with x fastest. A block of n cells has the indices 1 to n in each dimension;
/// 0 and n + 1 are its ghost layers.
using Grid = Kokkos::View<double***, Kokkos::LayoutLeft, Space>;

/// One rank's part of the domain.
struct Block {
    Grid u;                   ///< The values.
    Grid next;                ///< Room for a step's results.
    std::array<int, 3> below; ///< For each dimension, the rank beyond index 0, or MPI_PROC_NULL.
    std::array<int, 3> above; ///< The same beyond index n + 1.
};

/// Some consecutive cells, counted from 0.
struct Share {
    int first = 0;
    int count = 0;
};

/// Divides `cells` among `parts` in order, as evenly as can be, and returns the share of `part`.
Share shareOf(int cells, int parts, int part);

/// Makes `steps` Jacobi steps, and returns when `block.u` holds the result.
void jacobi(const Space& space, Block& block, int steps, MPI_Comm comm);

#include "blocks.h"
