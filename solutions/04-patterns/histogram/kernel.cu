#include "args.h"

constexpr int bins = 256;

// Adds to counts[v] the number of values that equal v. There are fewer threads than values.
__global__ void histogram(const unsigned char* values, unsigned* counts, int n) {
    __shared__ unsigned blockCounts[bins];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        blockCounts[bin] = 0;
    }
    __syncthreads(); // Every bin is clear.

    // Neighbouring threads read neighbouring quads, so a wait for memory brings four values.
    const auto* quads = reinterpret_cast<const uchar4*>(values);
    const int me = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = me; i < n / 4; i += gridDim.x * blockDim.x) {
        const uchar4 quad = quads[i];
        atomicAdd(&blockCounts[quad.x], 1);
        atomicAdd(&blockCounts[quad.y], 1);
        atomicAdd(&blockCounts[quad.z], 1);
        atomicAdd(&blockCounts[quad.w], 1);
    }
    if (me < n % 4) { // The values after the last whole quad.
        atomicAdd(&blockCounts[values[n - 1 - me]], 1);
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
