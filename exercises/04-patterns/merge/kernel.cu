#include "args.h"

constexpr int blockSize = 256;
constexpr int run = 7; // Outputs for each thread. An odd number keeps the runs in different banks.
constexpr int tile = blockSize * run;

// Returns how many of the first k keys of the merge come from a. The arrays may be in any memory.
__device__ int coRank(int k, const int* a, int m, const int* b, int n) {
    // TODO: a binary search (about 11 lines).
    return 0;
}

// Each block writes one tile of `merged` and `origins`. The last tile may be partial.
__global__ void merge(const int* a, int m, const int* b, int n, int* merged, int* origins) {
    // TODO: find the tile's inputs, load them, merge them and store the tile (about 32 lines).
}

void solve(const Args& args) {
    const int blocks = (args.m + args.n + tile - 1) / tile;
    merge<<<blocks, blockSize>>>(args.a, args.m, args.b, args.n, args.merged, args.origins);
}
