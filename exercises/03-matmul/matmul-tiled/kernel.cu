#include "args.h"

constexpr int tile = 16;

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    // TODO: walk along k one tile at a time, through shared memory (about 20 lines).
}

void solve(const Args& args) {
    // A thread for each element of c. x runs along its columns.
    const dim3 threads(tile, tile);
    const dim3 blocks((args.n + tile - 1) / tile, (args.m + tile - 1) / tile);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
