#include "args.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

constexpr int blockSize = 128;
constexpr int warps = blockSize / 32;

// y = a x, where a is rows x cols and row-major. A block computes one element of y.
__global__ void matvec(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float warpSums[warps];
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const int row = blockIdx.x;

    // The block moves along the row together, so a warp reads 32 consecutive floats.
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockSize) {
        sum += a[row * cols + col] * x[col];
    }

    sum = cg::reduce(warp, sum, cg::plus<float>());
    if (warp.thread_rank() == 0) {
        warpSums[warp.meta_group_rank()] = sum;
    }
    block.sync();
    if (threadIdx.x == 0) {
        for (int other = 1; other < warps; ++other) {
            sum += warpSums[other];
        }
        y[row] = sum;
    }
}

void solve(const Args& args) {
    // Exactly one block for each row.
    matvec<<<args.rows, blockSize>>>(args.a, args.x, args.y, args.rows, args.cols);
}
