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
    const size_t bytes = n * sizeof(float);
    float* deviceX = nullptr;
    float* deviceY = nullptr;
    float* deviceZ = nullptr;
    check(cudaMalloc(&deviceX, bytes));
    check(cudaMalloc(&deviceY, bytes));
    check(cudaMalloc(&deviceZ, bytes));

    check(cudaMemcpy(deviceX, x, bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(deviceY, y, bytes, cudaMemcpyHostToDevice));

    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    saxpyKernel<<<blocks, threads>>>(a, deviceX, deviceY, deviceZ, n);
    check(cudaGetLastError()); // A launch returns nothing.

    // This copy starts after the kernel, and returns when z is complete.
    check(cudaMemcpy(z, deviceZ, bytes, cudaMemcpyDeviceToHost));

    check(cudaFree(deviceX));
    check(cudaFree(deviceY));
    check(cudaFree(deviceZ));
}
