#include "args.h"

constexpr int side = 16;  // Threads along each side of a block.
constexpr int tile = 128; // Elements of c along each side of a block's tile.
constexpr int depth = 8;  // Steps of k between two barriers.
constexpr int blockSize = side * side;
static_assert(tile * depth == 4 * blockSize, "Each thread loads one quad of a and one of b.");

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
// A thread computes 8x8 elements, as a 4x4 patch in each quarter of the tile. Neighbouring threads
// then read neighbouring quads of shared memory, which 8 columns side by side would not give.
// The bounds ask the compiler to leave enough registers for two blocks on a multiprocessor.
__global__ void __launch_bounds__(blockSize, 2)
    matmul(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m,
           int n, int k) {
    // There are two of each tile: one is filled while the other is read. The tile of a is kept
    // transposed, so that four rows come in one load, and padded, so that it is stored without
    // bank conflicts.
    __shared__ __align__(16) float tileA[2][depth][tile + 4];
    __shared__ float4 tileB[2][depth][tile / 4];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int top = blockIdx.y * tile;
    const int left = blockIdx.x * tile;

    // The quads that this thread brings in.
    const int id = y * side + x;
    const int rowOfA = id / (depth / 4);
    const int colOfA = id % (depth / 4) * 4;
    const int rowOfB = id / (tile / 4);
    const int quadOfB = id % (tile / 4);
    float4 nextA = loadQuad(a, m, k, top + rowOfA, colOfA);
    float4 nextB = loadQuad(b, k, n, rowOfB, left + 4 * quadOfB);

    float4 sum[8][2] = {};
    for (int t = 0; t < k; t += depth) {
        const int buffer = t / depth % 2;
        tileA[buffer][colOfA][rowOfA] = nextA.x;
        tileA[buffer][colOfA + 1][rowOfA] = nextA.y;
        tileA[buffer][colOfA + 2][rowOfA] = nextA.z;
        tileA[buffer][colOfA + 3][rowOfA] = nextA.w;
        tileB[buffer][rowOfB][quadOfB] = nextB;
        // One barrier is enough: these tiles are next written two rounds on, after another one.
        __syncthreads();

        // Nothing needs these until the next round, so the arithmetic runs while they travel.
        nextA = loadQuad(a, m, k, top + rowOfA, t + depth + colOfA);
        nextB = loadQuad(b, k, n, t + depth + rowOfB, left + 4 * quadOfB);

#pragma unroll
        for (int i = 0; i < depth; ++i) {
            const auto* quadsOfA = reinterpret_cast<const float4*>(tileA[buffer][i]);
            const float4 a0 = quadsOfA[y];
            const float4 a1 = quadsOfA[y + side];
            const float4 b0 = tileB[buffer][i][x];
            const float4 b1 = tileB[buffer][i][x + side];
            const float fromA[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
#pragma unroll
            for (int r = 0; r < 8; ++r) {
                addScaled(sum[r][0], fromA[r], b0);
                addScaled(sum[r][1], fromA[r], b1);
            }
        }
    }

#pragma unroll
    for (int r = 0; r < 8; ++r) {
        const int row = top + r / 4 * (tile / 2) + 4 * y + r % 4;
        storeQuad(sum[r][0], c, m, n, row, left + 4 * x);
        storeQuad(sum[r][1], c, m, n, row, left + tile / 2 + 4 * x);
    }
}

void solve(const Args& args) {
    // A block for each tile of c. x runs along its columns.
    const dim3 threads(side, side);
    const dim3 blocks((args.n + tile - 1) / tile, (args.m + tile - 1) / tile);
    matmul<<<blocks, threads>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
