#include "args.h"

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c, int m, int n, int k) {
    // TODO: compute one element of c in each thread (about 9 lines).
}

void solve(const Args& args) {
    // A thread for each element of c. x runs along its columns.
    constexpr int side = 16;
    const dim3 threads(side, side);
    const dim3 blocks((args.n + side - 1) / side, (args.m + side - 1) / side);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
