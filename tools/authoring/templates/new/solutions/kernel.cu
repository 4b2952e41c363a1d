#include "args.h"

// Squares each of the n elements.
__global__ void square(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = in[i] * in[i];
    }
}

void solve(const Args& args) {
    const int blockSize = 256;
    const int blocks = (args.n + blockSize - 1) / blockSize;
    square<<<blocks, blockSize>>>(args.in, args.out, args.n);
}
