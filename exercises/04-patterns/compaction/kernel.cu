#include "args.h"

constexpr int lanes = 32;
constexpr int blockSize = 128;
constexpr int warps = blockSize / lanes;
constexpr int tileSize = 512;

// Each warp counts the elements of a tile that pass, and writes that to counts[tile].
__global__ void countKept(const int* in, int* counts, int threshold, int n) {
    // TODO: about 12 lines.
}

// Each warp writes the elements of a tile that pass to `out`, from starts[tile] on.
__global__ void moveKept(const int* in, const int* starts, int* out, int* count, int threshold,
                         int n) {
    // TODO: give each its place with a ballot, and see to count[0] (about 18 lines).
}

void solve(const Args& args) {
    // One warp for each tile.
    const int tiles = (args.n + tileSize - 1) / tileSize;
    const int blocks = (tiles + warps - 1) / warps;

    int* counts = nullptr;
    int* starts = nullptr;
    cudaMallocAsync(&counts, tiles * sizeof(int), 0);
    cudaMallocAsync(&starts, tiles * sizeof(int), 0);
    countKept<<<blocks, blockSize>>>(args.in, counts, args.threshold, args.n);
    exclusiveScan(counts, starts, tiles);
    moveKept<<<blocks, blockSize>>>(args.in, starts, args.out, args.count, args.threshold, args.n);
    cudaFreeAsync(counts, 0);
    cudaFreeAsync(starts, 0);
}
