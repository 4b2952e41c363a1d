#include "args.h"

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c, int m, int n, int k) {
    // x runs along a row, so a warp reads consecutive elements of b.
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && col < n) {
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + col];
        }
        c[row * n + col] = sum;
    }
}

void solve(const Args& args) {
    // A thread for each element of c. x runs along its columns.
    constexpr int side = 16;
    const dim3 threads(side, side);
    const dim3 blocks((args.n + side - 1) / side, (args.m + side - 1) / side);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
