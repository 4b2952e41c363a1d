#include "args.h"

constexpr int blockSize = 128;
constexpr int perThread = 8;
constexpr int tileSize = blockSize * perThread;

// Each block writes the exclusive scan of its own tile to `out`, and the tile's sum to `totals`.
__global__ void scanTiles(const int* in, int* out, int* totals, int n) {
    // TODO: scan the tile with a few accesses for each element (about 30 lines).
}

// Each block adds its element of `offsets` to every element of its tile.
__global__ void addOffsets(int* out, const int* offsets, int n) {
    // TODO: about 5 lines.
}

// Launches the exclusive scan of the n elements of `in`.
static void scan(const int* in, int* out, int n) {
    const int blocks = (n + tileSize - 1) / tileSize;
    int* totals = nullptr;
    cudaMallocAsync(&totals, blocks * sizeof(int), 0);
    scanTiles<<<blocks, blockSize>>>(in, out, totals, n);

    // TODO: if there are several tiles, scan their totals and launch addOffsets (about 7 lines).

    cudaFreeAsync(totals, 0); // This takes its turn in the stream, after the kernels.
}

void solve(const Args& args) {
    scan(args.in, args.out, args.n);
}
