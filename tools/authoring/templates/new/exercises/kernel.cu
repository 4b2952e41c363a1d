#include "args.h"

// Squares each of the n elements.
__global__ void square(const float* in, float* out, int n) {
    // TODO: square one element in each thread (about 4 lines).
}

void solve(const Args& args) {
    const int blockSize = 256;
    const int blocks = (args.n + blockSize - 1) / blockSize;
    square<<<blocks, blockSize>>>(args.in, args.out, args.n);
}
