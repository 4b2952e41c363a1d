#include "args.h"

constexpr int blockSize = 128;
constexpr int perThread = 8;
constexpr int tileSize = blockSize * perThread;
constexpr int lanes = 32;
constexpr unsigned allLanes = 0xffffffff;

// Skips a word after every 32, so that the runs of a warp's threads begin in different banks.
__host__ __device__ constexpr int padded(int i) {
    return i + i / 32;
}

// Returns the sum of `value` over the earlier threads of the block. All of them must call it.
__device__ int sumOfEarlier(int value) {
    __shared__ int warpTotals[blockSize / lanes];
    const int lane = threadIdx.x % lanes;
    const int warp = threadIdx.x / lanes;

    // Doubling steps within the warp. Every lane shuffles, even one with nothing to its left.
    int sum = value;
    for (int step = 1; step < lanes; step *= 2) {
        const int left = __shfl_up_sync(allLanes, sum, step);
        if (lane >= step) {
            sum += left;
        }
    }
    if (lane == lanes - 1) {
        warpTotals[warp] = sum;
    }
    __syncthreads(); // Every warp has its total.
    for (int earlier = 0; earlier < warp; ++earlier) {
        sum += warpTotals[earlier];
    }
    return sum - value;
}

// Each block writes the exclusive scan of its own tile to `out`, and the tile's sum to `totals`.
__global__ void scanTiles(const int* in, int* out, int* totals, int n) {
    __shared__ int tile[padded(tileSize)];
    const int me = threadIdx.x;
    const int first = blockIdx.x * tileSize;

    // The tile passes through shared memory, so that the global accesses are coalesced.
    for (int i = me; i < tileSize; i += blockSize) {
        tile[padded(i)] = first + i < n ? in[first + i] : 0;
    }
    __syncthreads(); // The tile is loaded.

    // Each thread scans a run of neighbouring elements alone. Only the runs' sums are shared.
    int withinRun[perThread];
    int runSum = 0;
    for (int k = 0; k < perThread; ++k) {
        withinRun[k] = runSum;
        runSum += tile[padded(me * perThread + k)];
    }
    const int beforeRun = sumOfEarlier(runSum);
    for (int k = 0; k < perThread; ++k) {
        tile[padded(me * perThread + k)] = beforeRun + withinRun[k];
    }
    __syncthreads(); // The tile is scanned.

    for (int i = me; i < tileSize && first + i < n; i += blockSize) {
        out[first + i] = tile[padded(i)];
    }
    if (me == blockSize - 1) {
        totals[blockIdx.x] = beforeRun + runSum;
    }
}

// Each block adds its element of `offsets` to every element of its tile.
__global__ void addOffsets(int* out, const int* offsets, int n) {
    const int offset = offsets[blockIdx.x];
    const int first = blockIdx.x * tileSize;
    for (int i = threadIdx.x; i < tileSize && first + i < n; i += blockSize) {
        out[first + i] += offset;
    }
}

// Launches the exclusive scan of the n elements of `in`.
static void scan(const int* in, int* out, int n) {
    const int blocks = (n + tileSize - 1) / tileSize;
    int* totals = nullptr;
    cudaMallocAsync(&totals, blocks * sizeof(int), 0);
    scanTiles<<<blocks, blockSize>>>(in, out, totals, n);

    if (blocks > 1) {
        // A tile lacks the sum of all earlier tiles, which is a scan again, and a much shorter one.
        int* offsets = nullptr;
        cudaMallocAsync(&offsets, blocks * sizeof(int), 0);
        scan(totals, offsets, blocks);
        addOffsets<<<blocks, blockSize>>>(out, offsets, n);
        cudaFreeAsync(offsets, 0);
    }
    cudaFreeAsync(totals, 0); // This takes its turn in the stream, after the kernels.
}

void solve(const Args& args) {
    scan(args.in, args.out, args.n);
}
