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

    cudaStream_t up, compute, down;
    check(cudaStreamCreate(&up));
    check(cudaStreamCreate(&compute));
    check(cudaStreamCreate(&down));

    // A wait is for the event's latest record at the time of the call, so all chunks share these.
    cudaEvent_t uploaded, computed;
    check(cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming));
    check(cudaEventCreateWithFlags(&computed, cudaEventDisableTiming));

    const int chunks = 8;
    const int chunk = (n + chunks - 1) / chunks;
    const int threads = 256;
    const int blocks = (chunk + threads - 1) / threads;
    for (int first = 0, sent = 0; first < n; first += chunk) {
        const int end = min(first + chunk, n);

        // The kernel reads one element beyond its chunk, so the uploads run one ahead.
        const int needed = min(end + 1, n);
        check(cudaMemcpyAsync(input + sent, in + sent, (needed - sent) * sizeof(float),
                              cudaMemcpyHostToDevice, up));
        check(cudaEventRecord(uploaded, up));
        sent = needed;

        check(cudaStreamWaitEvent(compute, uploaded));
        smooth<<<blocks, threads, 0, compute>>>(input, output, first, end, n);
        check(cudaGetLastError());
        check(cudaEventRecord(computed, compute));

        check(cudaStreamWaitEvent(down, computed));
        check(cudaMemcpyAsync(out + first, output + first, (end - first) * sizeof(float),
                              cudaMemcpyDeviceToHost, down));
    }
    check(cudaStreamSynchronize(down)); // The last download comes after everything else.

    check(cudaEventDestroy(uploaded));
    check(cudaEventDestroy(computed));
    check(cudaStreamDestroy(up));
    check(cudaStreamDestroy(compute));
    check(cudaStreamDestroy(down));

    check(cudaFree(input));
    check(cudaFree(output));
}
