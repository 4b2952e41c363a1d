#include "args.h"

constexpr int blockSize = 128;

// Right, but not work-efficient: every element takes part in each of the 7 steps.
__global__ void scanTiles(const int* in, int* out, int* totals, int n) {
    __shared__ int sums[blockSize];
    const int me = threadIdx.x;
    const int i = blockIdx.x * blockSize + me;
    const int value = i < n ? in[i] : 0;
    int sum = value;
    for (int step = 1; step < blockSize; step *= 2) {
        sums[me] = sum;
        __syncthreads();
        if (me >= step) {
            sum += sums[me - step];
        }
        __syncthreads();
    }
    if (i < n) {
        out[i] = sum - value;
    }
    if (me == blockSize - 1) {
        totals[blockIdx.x] = sum;
    }
}

__global__ void addOffsets(int* out, const int* offsets, int n) {
    const int i = blockIdx.x * blockSize + threadIdx.x;
    if (i < n) {
        out[i] += offsets[blockIdx.x];
    }
}

static void scan(const int* in, int* out, int n) {
    const int blocks = (n + blockSize - 1) / blockSize;
    int* totals = nullptr;
    cudaMallocAsync(&totals, blocks * sizeof(int), 0);
    scanTiles<<<blocks, blockSize>>>(in, out, totals, n);

    if (blocks > 1) {
        int* offsets = nullptr;
        cudaMallocAsync(&offsets, blocks * sizeof(int), 0);
        scan(totals, offsets, blocks);
        addOffsets<<<blocks, blockSize>>>(out, offsets, n);
        cudaFreeAsync(offsets, 0);
    }
    cudaFreeAsync(totals, 0);
}

void solve(const Args& args) {
    scan(args.in, args.out, args.n);
}
