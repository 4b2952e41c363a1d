#include "args.h"

constexpr int radius = 3;
constexpr int width = 2 * radius + 1;
constexpr int tileCols = 32;
constexpr int tileRows = 8;

__constant__ float filter[width][width];

__device__ int clampIndex(int index, int size) {
    return min(max(index, 0), size - 1);
}

// Each pixel of `out` is the weighted sum of the width x width pixels around it in `image`.
// A block of tileCols x tileRows threads makes one tile of `out`.
__global__ void convolve(const float* __restrict__ image, float* __restrict__ out, int rows,
                         int cols) {
    __shared__ float tile[tileRows + 2 * radius][tileCols + 2 * radius];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int top = blockIdx.y * tileRows;
    const int left = blockIdx.x * tileCols;

    // With its halo the tile is larger than the block, so some threads load several pixels.
    // Clamping here deals with the image's border once and for all.
    for (int ty = y; ty < tileRows + 2 * radius; ty += tileRows) {
        const int row = clampIndex(top + ty - radius, rows);
        for (int tx = x; tx < tileCols + 2 * radius; tx += tileCols) {
            const int col = clampIndex(left + tx - radius, cols);
            tile[ty][tx] = image[row * cols + col];
        }
    }
    __syncthreads();

    if (top + y < rows && left + x < cols) {
        float sum = 0.0f;
#pragma unroll
        for (int fy = 0; fy < width; ++fy) {
#pragma unroll
            for (int fx = 0; fx < width; ++fx) {
                sum += filter[fy][fx] * tile[y + fy][x + fx];
            }
        }
        out[(top + y) * cols + left + x] = sum;
    }
}

void solve(const Args& args) {
    // The weights are on the device already. The stream runs this copy ahead of the kernel.
    cudaMemcpyToSymbolAsync(filter, args.filter, sizeof filter, 0, cudaMemcpyDeviceToDevice);

    // A thread for each pixel. x runs along the columns.
    const dim3 threads(tileCols, tileRows);
    const dim3 blocks((args.cols + tileCols - 1) / tileCols, (args.rows + tileRows - 1) / tileRows);
    convolve<<<blocks, threads>>>(args.image, args.out, args.rows, args.cols);
}
