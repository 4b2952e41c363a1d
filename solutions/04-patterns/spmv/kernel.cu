#include "args.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

constexpr int lanes = 16; // Threads that share a row: a power of two, and at most a warp.
constexpr int blockRows = 8;

// y = A x. Row r of A is the entries from rowStart[r] up to, but not including, rowStart[r + 1].
__global__ void spmv(const int* rowStart, const int* columns, const float* values, const float* x,
                     float* y, int rows) {
    const auto team = cg::tiled_partition<lanes>(cg::this_thread_block());
    const int lane = threadIdx.x;
    const int row = blockIdx.x * blockRows + threadIdx.y;
    if (row >= rows) {
        return; // The whole team leaves, and no other waits for it.
    }

    // Neighbouring lanes take neighbouring entries.
    const int end = rowStart[row + 1];
    float sum = 0.0f;
    for (int i = rowStart[row] + lane; i < end; i += lanes) {
        sum += values[i] * x[columns[i]];
    }
    sum = cg::reduce(team, sum, cg::plus<float>());
    if (lane == 0) {
        y[row] = sum;
    }
}

void solve(const Args& args) {
    // In a block, x runs along a row and y picks the row. The blocks lie along the grid's x, since
    // its y ends at 65535.
    const dim3 threads(lanes, blockRows);
    const int blocks = (args.rows + blockRows - 1) / blockRows;
    spmv<<<blocks, threads>>>(args.rowStart, args.columns, args.values, args.x, args.y, args.rows);
}
