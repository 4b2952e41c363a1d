#include "args.h"

#include <stdexcept>

// A CUDA call reports a failure only in the value that it returns.
void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

// Writes the elements from `first` up to `end`, and reads one more on each side, where the n
// elements of `in` have one.
__global__ void smooth(const float* in, float* out, int first, int end, int n) {
    const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < end) {
        out[i] = 0.25f * in[max(i - 1, 0)] + 0.5f * in[i] + 0.25f * in[min(i + 1, n - 1)];
    }
}

// `in` and `out` are the host's arrays, of n floats each, in pinned memory.
void smoothOnDevice(const float* in, float* out, int n) {
    float* input = nullptr;
    float* output = nullptr;
    check(cudaMalloc(&input, n * sizeof(float)));
    check(cudaMalloc(&output, n * sizeof(float)));

    // TODO: for each chunk, upload it, launch the kernel on it and download it, so that one chunk
    // travels while another is computed (about 40 lines).

    check(cudaFree(input));
    check(cudaFree(output));
}
