#include "args.h"

constexpr int tile = 16;

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tileA[tile][tile];
    __shared__ float tileB[tile][tile];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int col = blockIdx.x * tile + x;
    const int row = blockIdx.y * tile + y;

    // Threads outside c stay in the loop: they help to load, and must reach the barriers.
    float sum = 0.0f;
    for (int t = 0; t < k; t += tile) {
        tileA[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0.0f;
        tileB[y][x] = t + y < k && col < n ? b[(t + y) * n + col] : 0.0f;
        __syncthreads(); // The tiles are complete.
        for (int i = 0; i < tile; ++i) {
            sum += tileA[y][i] * tileB[i][x];
        }
        __syncthreads(); // Everyone has finished with them.
    }
    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}

void solve(const Args& args) {
    // A thread for each element of c. x runs along its columns.
    const dim3 threads(tile, tile);
    const dim3 blocks((args.n + tile - 1) / tile, (args.m + tile - 1) / tile);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
