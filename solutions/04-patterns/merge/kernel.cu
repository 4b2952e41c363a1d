#include "args.h"

constexpr int blockSize = 256;
constexpr int run = 7; // Outputs for each thread. An odd number keeps the runs in different banks.
constexpr int tile = blockSize * run;

// Returns how many of the first k keys of the merge come from a. The arrays may be in any memory.
__device__ int coRank(int k, const int* a, int m, const int* b, int n) {
    int low = max(0, k - n);
    int high = min(k, m);
    while (low < high) {
        const int i = low + (high - low) / 2;
        if (a[i] <= b[k - i - 1]) { // a[i] goes ahead of the last key that b would give.
            low = i + 1;
        } else {
            high = i;
        }
    }
    return low;
}

// Each block writes one tile of `merged` and `origins`. The last tile may be partial.
__global__ void merge(const int* a, int m, const int* b, int n, int* merged, int* origins) {
    __shared__ int cuts[2];     // The co-ranks of the tile's two ends.
    __shared__ int keys[tile];  // The tile's piece of a, and then its piece of b.
    __shared__ int picks[tile]; // For each output, its place in `keys`.
    const int id = threadIdx.x;
    const int first = blockIdx.x * tile;
    const int count = min(tile, m + n - first);

    if (id < 2) {
        cuts[id] = coRank(first + id * count, a, m, b, n);
    }
    __syncthreads();
    const int aFirst = cuts[0];
    const int aCount = cuts[1] - aFirst;
    const int bFirst = first - aFirst;
    for (int t = id; t < count; t += blockSize) {
        keys[t] = t < aCount ? a[aFirst + t] : b[bFirst + t - aCount];
    }
    __syncthreads();

    // Both i and j are places in `keys`. A tie goes to a, as it does in the search.
    const int begin = min(id * run, count);
    const int end = min(begin + run, count);
    int i = coRank(begin, keys, aCount, keys + aCount, count - aCount);
    int j = aCount + begin - i;
    for (int k = begin; k < end; ++k) {
        const bool takesA = j == count || (i < aCount && keys[i] <= keys[j]);
        picks[k] = takesA ? i++ : j++;
    }
    __syncthreads();

    // Neighbours store neighbouring outputs, whoever has merged them.
    for (int k = id; k < count; k += blockSize) {
        const int pick = picks[k];
        merged[first + k] = keys[pick];
        origins[first + k] = pick < aCount ? aFirst + pick : m + bFirst + pick - aCount;
    }
}

void solve(const Args& args) {
    const int blocks = (args.m + args.n + tile - 1) / tile;
    merge<<<blocks, blockSize>>>(args.a, args.m, args.b, args.n, args.merged, args.origins);
}
