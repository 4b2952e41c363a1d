#include "args.h"

constexpr int tileSize = 32;
constexpr int blockRows = 8;

// out[col][row] = in[row][col]. A block of tileSize x blockRows threads moves one square tile.
__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int rows,
                          int cols) {
    // TODO: read the tile into shared memory by rows, then write it out by rows (about 16 lines).
}

void solve(const Args& args) {
    // A block for each tile of `in`. x runs along its columns.
    const dim3 threads(tileSize, blockRows);
    const dim3 blocks((args.cols + tileSize - 1) / tileSize, (args.rows + tileSize - 1) / tileSize);
    transpose<<<blocks, threads>>>(args.in, args.out, args.rows, args.cols);
}
