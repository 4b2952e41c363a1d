#include "args.h"

#include <stdexcept>

// A CUDA call reports a failure only in the value that it returns.
void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

__global__ void saxpyKernel(float a, const float* x, const float* y, float* z, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        z[i] = a * x[i] + y[i];
    }
}

// x, y and z are the host's arrays, of n floats each.
void saxpy(float a, const float* x, const float* y, float* z, int n) {
    // TODO: allocate three arrays on the device, upload, launch saxpyKernel, download, and free
    // the arrays (about 20 lines).
}
