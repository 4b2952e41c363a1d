// A scan in one launch. Each block waits for the sum of the earlier tiles, and hands its own on.
#include "args.h"

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

constexpr int blockSize = 128;
constexpr int perThread = 8;
constexpr int tileSize = blockSize * perThread;

struct Chain {
    int tilesTaken;
    int tilesSummed;
    int sum; // Of the first `tilesSummed` tiles.
};

// Returns the sum of the tiles before `tile`, once it is known, and adds `total` for the next.
__device__ int handOn(Chain* chain, int tile, int total) {
    while (atomicAdd(&chain->tilesSummed, 0) != tile) {
    }
    __threadfence();
    const int before = atomicAdd(&chain->sum, total);
    __threadfence();
    atomicAdd(&chain->tilesSummed, 1);
    return before;
}

__global__ void scan(const int* in, int* out, Chain* chain, int n) {
    __shared__ int tile;
    __shared__ int beforeTile;
    __shared__ int warpTotals[blockSize / 32];
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);

    // Blocks start in any order. With tickets, a block waits only for ones that already run.
    if (threadIdx.x == 0) {
        tile = atomicAdd(&chain->tilesTaken, 1);
    }
    block.sync();

    const int first = tile * tileSize + threadIdx.x * perThread;
    int withinRun[perThread];
    int runSum = 0;
    for (int k = 0; k < perThread; ++k) {
        withinRun[k] = runSum;
        runSum += first + k < n ? in[first + k] : 0;
    }
    int beforeRun = cg::exclusive_scan(warp, runSum);
    if (warp.thread_rank() == warp.size() - 1) {
        warpTotals[warp.meta_group_rank()] = beforeRun + runSum;
    }
    block.sync();

    for (int earlier = 0; earlier < warp.meta_group_rank(); ++earlier) {
        beforeRun += warpTotals[earlier];
    }
    if (threadIdx.x == blockSize - 1) {
        beforeTile = handOn(chain, tile, beforeRun + runSum);
    }
    block.sync();

    for (int k = 0; k < perThread && first + k < n; ++k) {
        out[first + k] = beforeTile + beforeRun + withinRun[k];
    }
}

void solve(const Args& args) {
    Chain* chain = nullptr;
    cudaMallocAsync(&chain, sizeof(Chain), 0);
    cudaMemsetAsync(chain, 0, sizeof(Chain));
    scan<<<(args.n + tileSize - 1) / tileSize, blockSize>>>(args.in, args.out, chain, args.n);
    cudaFreeAsync(chain, 0);
}
