#include "args.h"

constexpr int bins = 256;

// Adds to counts[v] the number of values that equal v. There are fewer threads than values.
__global__ void histogram(const unsigned char* values, unsigned* counts, int n) {
    __shared__ unsigned blockCounts[bins];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        blockCounts[bin] = 0;
    }
    __syncthreads(); // Every bin is clear.

    // In each round, neighbouring threads read neighbouring bytes.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&blockCounts[values[i]], 1);
    }
    __syncthreads(); // Every value is counted.

    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        const unsigned count = blockCounts[bin];
        if (count > 0) { // Skewed data leaves most bins empty.
            atomicAdd(&counts[bin], count);
        }
    }
}

void solve(const Args& args) {
    // The stream runs in order, so the bins are clear before any block adds to them.
    cudaMemsetAsync(args.counts, 0, bins * sizeof(unsigned));

    // A block of 256 threads for each 4096 values.
    const int blockSize = 256;
    const int valuesPerBlock = 4096;
    const int blocks = (args.n + valuesPerBlock - 1) / valuesPerBlock;
    histogram<<<blocks, blockSize>>>(args.values, args.counts, args.n);
}
