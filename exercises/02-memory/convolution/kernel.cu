#include "args.h"

constexpr int radius = 3;
constexpr int width = 2 * radius + 1;
constexpr int tileCols = 32;
constexpr int tileRows = 8;

// Each pixel of `out` is the weighted sum of the width x width pixels around it in `image`.
// A block of tileCols x tileRows threads makes one tile of `out`.
__global__ void convolve(const float* __restrict__ image, const float* __restrict__ filter,
                         float* __restrict__ out, int rows, int cols) {
    // TODO: load the tile and its halo into shared memory, then filter from there (about 22 lines).
}

void solve(const Args& args) {
    // TODO: the filter is in global memory. Give the kernel a copy in constant memory instead.

    // A thread for each pixel. x runs along the columns.
    const dim3 threads(tileCols, tileRows);
    const dim3 blocks((args.cols + tileCols - 1) / tileCols, (args.rows + tileRows - 1) / tileRows);
    convolve<<<blocks, threads>>>(args.image, args.filter, args.out, args.rows, args.cols);
}
