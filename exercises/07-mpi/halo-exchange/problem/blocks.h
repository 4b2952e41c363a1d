// Cuts the domain into blocks, calls jacobi() on each rank, and puts the result together again.
#pragma once

struct Args : gpulab::Arguments {
    gpulab::HostArray<const double> start = named("start"); ///< [z][y][x], with the boundary.
    gpulab::HostArray<double> result = named("result");     ///< Without it.
    int nx = named("nx");
    int ny = named("ny");
    int nz = named("nz");
    int steps = named("steps");
};

namespace lab {

inline Share checkedShare(int cells, int parts, int part) {
    int end = 0;
    for (int p = 0; p < parts; ++p) {
        const Share share = shareOf(cells, parts, p);
        const int extra = share.count - cells / parts;
        const std::string said = "shareOf(" + std::to_string(cells) + ", " + std::to_string(parts) +
                                 ", " + std::to_string(p) + ") gives " +
                                 std::to_string(share.count) + " cells from " +
                                 std::to_string(share.first) + ", but ";
        if (share.first != end) {
            throw gpulab::Objection(said + "that share must begin at " + std::to_string(end));
        }
        if (extra != 0 && extra != 1) {
            throw gpulab::Objection(said + "no two shares may differ by more than one cell");
        }
        end += share.count;
        if (p + 1 == parts && end != cells) {
            throw gpulab::Objection(said + "the last share must end with the last cell");
        }
    }
    return shareOf(cells, parts, part);
}

inline void forEach(const Grid& grid, const auto& visit) {
    for (int z = 0; z < grid.extent_int(2); ++z) {
        for (int y = 0; y < grid.extent_int(1); ++y) {
            for (int x = 0; x < grid.extent_int(0); ++x) {
                visit(std::array{x, y, z});
            }
        }
    }
}

} // namespace lab

inline void solve(gpulab::Ranks& ranks, const Args& args) {
    // Which dimensions are cut differs from case to case. Four ranks form a square.
    const std::array cells{args.nx, args.ny, args.nz};
    const int cut = (args.nx + args.ny + args.nz) % 3;
    std::array parts{1, 1, 1};
    parts[(cut + 1) % 3] = ranks.size() == 4 ? 2 : 1;
    parts[cut] = ranks.size() / parts[(cut + 1) % 3];

    Block block;
    std::array<Share, 3> own;
    for (int d = 0, apart = 1; d < 3; apart *= parts[d++]) {
        const int part = ranks.rank() / apart % parts[d];
        own[d] = lab::checkedShare(cells[d], parts[d], part);
        block.below[d] = part > 0 ? ranks.rank() - apart : MPI_PROC_NULL;
        block.above[d] = part + 1 < parts[d] ? ranks.rank() + apart : MPI_PROC_NULL;
    }
    block.u = Grid("u", own[0].count + 2, own[1].count + 2, own[2].count + 2);
    block.next = Grid("next", block.u.layout());

    const auto inside = [&](const std::array<int, 3>& at, int d) {
        return at[d] >= 1 && at[d] <= own[d].count;
    };
    const auto isOwn = [&](const std::array<int, 3>& at) {
        return inside(at, 0) && inside(at, 1) && inside(at, 2);
    };
    lab::forEach(block.u, [&](const std::array<int, 3>& at) {
        std::size_t index = 0;
        bool boundary = false;
        for (int d = 2; d >= 0; --d) {
            index = index * (cells[d] + 2) + own[d].first + at[d];
            boundary |= (own[d].first + at[d]) % (cells[d] + 1) == 0;
        }
        const double unknown = std::numeric_limits<double>::quiet_NaN();
        block.u(at[0], at[1], at[2]) = boundary || isOwn(at) ? args.start[index] : unknown;
        block.next(at[0], at[1], at[2]) = boundary ? args.start[index] : unknown;
    });

    // Faces may include their ghost edges, and one more exchange than steps is allowed.
    std::size_t bytes = 0;
    for (int d = 0; d < 3; ++d) {
        const int sides = (block.below[d] != MPI_PROC_NULL) + (block.above[d] != MPI_PROC_NULL);
        bytes += sides * block.u.size() / block.u.extent(d) * sizeof(double) * (args.steps + 1);
    }
    ranks.timed([&] {
        ranks.turn("jacobi", {.bytes = bytes},
                   [&] { jacobi(Space(), block, args.steps, MPI_COMM_WORLD); });
    });

    lab::forEach(block.u, [&](const std::array<int, 3>& at) {
        std::size_t index = 0;
        for (int d = 2; d >= 0; --d) {
            index = index * cells[d] + own[d].first + at[d] - 1;
        }
        if (isOwn(at)) {
            args.result[index] = block.u(at[0], at[1], at[2]);
        }
    });
}
