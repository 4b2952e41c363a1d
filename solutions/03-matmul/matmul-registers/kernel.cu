#include "args.h"

constexpr int side = 16;  // Threads along each side of a block.
constexpr int tile = 64;  // Elements of c along each side of a block's tile.
constexpr int depth = 16; // Steps of k between two barriers.

// Four elements of a row, from `col` on, with zeros for what lies outside the matrix. `col` is a
// multiple of 4. If `cols` is one too, the four are all inside, and aligned as a float4 must be.
__device__ float4 loadQuad(const float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) {
        return make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    }
    const float* from = matrix + row * cols + col;
    if (cols % 4 == 0) {
        return *reinterpret_cast<const float4*>(from);
    }
    return make_float4(from[0], col + 1 < cols ? from[1] : 0.0f, col + 2 < cols ? from[2] : 0.0f,
                       col + 3 < cols ? from[3] : 0.0f);
}

// Stores those of the four elements that lie inside the matrix.
__device__ void storeQuad(float4 quad, float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) {
        return;
    }
    float* to = matrix + row * cols + col;
    if (cols % 4 == 0) {
        *reinterpret_cast<float4*>(to) = quad;
        return;
    }
    const float parts[4] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        if (col + i < cols) {
            to[i] = parts[i];
        }
    }
}

__device__ void addScaled(float4& sum, float factor, float4 quad) {
    sum.x += factor * quad.x;
    sum.y += factor * quad.y;
    sum.z += factor * quad.z;
    sum.w += factor * quad.w;
}

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
// A thread computes 4 neighbouring columns of 4 rows that lie `side` apart.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c, int m, int n, int k) {
    __shared__ float4 tileA[tile][depth / 4];
    __shared__ float4 tileB[depth][tile / 4];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int top = blockIdx.y * tile;
    const int col = blockIdx.x * tile + 4 * x;

    // Each tile has 256 quads, one for each thread to load.
    const int rowOfA = (y * side + x) / (depth / 4);
    const int quadOfA = x % (depth / 4);

    float4 sum[4] = {};
    for (int t = 0; t < k; t += depth) {
        tileA[rowOfA][quadOfA] = loadQuad(a, m, k, top + rowOfA, t + 4 * quadOfA);
        tileB[y][x] = loadQuad(b, k, n, t + y, col);
        __syncthreads(); // The tiles are complete.
#pragma unroll
        for (int q = 0; q < depth / 4; ++q) {
            const float4 b0 = tileB[4 * q][x];
            const float4 b1 = tileB[4 * q + 1][x];
            const float4 b2 = tileB[4 * q + 2][x];
            const float4 b3 = tileB[4 * q + 3][x];
#pragma unroll
            for (int r = 0; r < 4; ++r) {
                const float4 fromA = tileA[y + r * side][q];
                addScaled(sum[r], fromA.x, b0);
                addScaled(sum[r], fromA.y, b1);
                addScaled(sum[r], fromA.z, b2);
                addScaled(sum[r], fromA.w, b3);
            }
        }
        __syncthreads(); // Everyone has finished with them.
    }
#pragma unroll
    for (int r = 0; r < 4; ++r) {
        storeQuad(sum[r], c, m, n, top + y + r * side, col);
    }
}

void solve(const Args& args) {
    // A block for each tile of c. x runs along its columns.
    const dim3 threads(side, side);
    const dim3 blocks((args.n + tile - 1) / tile, (args.m + tile - 1) / tile);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
