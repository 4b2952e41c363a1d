#include "args.h"

constexpr int blockSize = 256;

// Each block adds up its share of in[0..n) and writes the result to sums[blockIdx.x].
__global__ void reduce(const float* in, float* sums, int n) {
    // TODO: add this thread's elements, then the block's in a tree (about 18 lines).
}

void solve(const Args& args) {
    // A block for every 1024 elements, up to a number that is enough to fill a GPU.
    const int share = 4 * blockSize;
    const int blocks = min((args.n + share - 1) / share, 1024);

    // Like the launches, the allocation and its release take their turn in stream 0, the default.
    float* partial = nullptr;
    cudaMallocAsync(&partial, blocks * sizeof(float), 0);
    reduce<<<blocks, blockSize>>>(args.in, partial, args.n);
    // TODO: add up the partial sums into args.sum, on the device (1 line).
    cudaFreeAsync(partial, 0);
}
