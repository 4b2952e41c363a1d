#include "args.h"

constexpr int side = 16;  // Threads along each side of a block.
constexpr int tile = 64;  // Elements of c along each side of a block's tile.
constexpr int depth = 16; // Steps of k between two barriers.

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c, int m, int n, int k) {
    // TODO: keep a 4x4 patch of c in each thread, and load float4s (about 60 lines).
}

void solve(const Args& args) {
    // A block for each tile of c. x runs along its columns.
    const dim3 threads(side, side);
    const dim3 blocks((args.n + tile - 1) / tile, (args.m + tile - 1) / tile);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
