#include "args.h"

// c[i] = a[i] + b[i] for every i below n.
__global__ void vectorAdd(const float* a, const float* b, float* c, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}

void solve(const Args& args) {
    // CUDA launches whole blocks only, so there may be more threads than elements.
    const int threads = 256;
    const int blocks = (args.n + threads - 1) / threads;
    vectorAdd<<<blocks, threads>>>(args.a, args.b, args.c, args.n);
}
