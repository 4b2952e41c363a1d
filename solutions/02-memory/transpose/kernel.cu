#include "args.h"

constexpr int tileSize = 32;
constexpr int blockRows = 8;

// out[col][row] = in[row][col]. A block of tileSize x blockRows threads moves one square tile.
__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int rows,
                          int cols) {
    // The extra column shifts each row by one bank, so a column lies in 32 different banks.
    __shared__ float tile[tileSize][tileSize + 1];
    const int x = threadIdx.x;
    const int top = blockIdx.y * tileSize;
    const int left = blockIdx.x * tileSize;

    for (int y = threadIdx.y; y < tileSize; y += blockRows) {
        if (top + y < rows && left + x < cols) {
            tile[y][x] = in[(top + y) * cols + left + x];
        }
    }
    __syncthreads();

    // x runs along a row of `out` now, which is a column of the tile.
    for (int y = threadIdx.y; y < tileSize; y += blockRows) {
        if (left + y < cols && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}

void solve(const Args& args) {
    // A block for each tile of `in`. x runs along its columns.
    const dim3 threads(tileSize, blockRows);
    const dim3 blocks((args.cols + tileSize - 1) / tileSize, (args.rows + tileSize - 1) / tileSize);
    transpose<<<blocks, threads>>>(args.in, args.out, args.rows, args.cols);
}
