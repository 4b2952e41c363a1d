#include "args.h"

constexpr int bins = 256;

// Adds to counts[v] the number of values that equal v. There are fewer threads than values.
__global__ void histogram(const unsigned char* values, unsigned* counts, int n) {
    // TODO: count this block's share in shared memory, then add that to `counts` (about 15 lines).
}

void solve(const Args& args) {
    // TODO: set args.counts to zero (1 line).

    // A block of 256 threads for each 4096 values.
    const int blockSize = 256;
    const int valuesPerBlock = 4096;
    const int blocks = (args.n + valuesPerBlock - 1) / valuesPerBlock;
    histogram<<<blocks, blockSize>>>(args.values, args.counts, args.n);
}
