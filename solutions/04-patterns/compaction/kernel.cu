#include "args.h"

constexpr int lanes = 32;
constexpr int blockSize = 128;
constexpr int warps = blockSize / lanes;
constexpr int tileSize = 512;
constexpr unsigned allLanes = 0xffffffff;

// Each warp counts the elements of a tile that pass, and writes that to counts[tile].
__global__ void countKept(const int* in, int* counts, int threshold, int n) {
    const int lane = threadIdx.x % lanes;
    const int tile = blockIdx.x * warps + threadIdx.x / lanes;
    if (tile * tileSize >= n) {
        return;
    }

    int kept = 0;
    for (int step = 0; step < tileSize; step += lanes) {
        const int i = tile * tileSize + step + lane;
        kept += __popc(__ballot_sync(allLanes, i < n && in[i] > threshold));
    }
    if (lane == 0) {
        counts[tile] = kept;
    }
}

// Each warp writes the elements of a tile that pass to `out`, from starts[tile] on.
__global__ void moveKept(const int* in, const int* starts, int* out, int* count, int threshold,
                         int n) {
    const int lane = threadIdx.x % lanes;
    const int tile = blockIdx.x * warps + threadIdx.x / lanes;
    if (tile * tileSize >= n) {
        return;
    }

    const unsigned lowerLanes = (1U << lane) - 1;
    int next = starts[tile]; // The first free place. All lanes agree on it.
    for (int step = 0; step < tileSize; step += lanes) {
        const int i = tile * tileSize + step + lane;
        const int value = i < n ? in[i] : threshold; // Beyond the end, a lane votes no.
        const bool passes = value > threshold;
        const unsigned votes = __ballot_sync(allLanes, passes);
        if (passes) {
            out[next + __popc(votes & lowerLanes)] = value;
        }
        next += __popc(votes);
    }
    if (lane == 0 && (tile + 1) * tileSize >= n) {
        *count = next;
    }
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
