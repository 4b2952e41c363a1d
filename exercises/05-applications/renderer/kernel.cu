#include "args.h"

constexpr int tile = 16;
constexpr int blockSize = tile * tile;

// Paints the n circles on white, in order. A block makes one tile of tile x tile pixels.
__global__ void render(const float4* circles, const float4* colors, float* image, int rows,
                       int cols, int n) {
    // TODO: list the circles that reach this tile, and blend them into this thread's pixel
    // (about 55 lines, with a function for the scan).
}

void solve(const Args& args) {
    // A thread for each pixel. x runs along a row.
    const dim3 threads(tile, tile);
    const dim3 blocks((args.cols + tile - 1) / tile, (args.rows + tile - 1) / tile);
    render<<<blocks, threads>>>(reinterpret_cast<const float4*>(args.circles),
                                reinterpret_cast<const float4*>(args.colors), args.image, args.rows,
                                args.cols, args.n);
}
