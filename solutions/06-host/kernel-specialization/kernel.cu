#include "args.h"

// out[i] is the sum of weights[j + radius] * in[i + j] for j from -radius to radius, with zeros
// outside `in`.
template <typename T, int radius>
__global__ void filter(const T* in, const T* weights, T* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    T sum = 0;
#pragma unroll
    for (int j = -radius; j <= radius; ++j) {
        if (i + j >= 0 && i + j < n) {
            sum += weights[j + radius] * in[i + j];
        }
    }
    out[i] = sum;
}

template <typename T>
Filter<T> filterFor(int radius) {
    // Naming an instance is what makes the compiler build it.
    static const Filter<T> instances[maxRadius] = {filter<T, 1>, filter<T, 2>, filter<T, 3>,
                                                   filter<T, 4>};
    if (radius < 1 || radius > maxRadius) {
        return nullptr;
    }
    return instances[radius - 1];
}

template <typename T>
void applyFilter(Filter<T> kernel, const Signal<T>& signal, int n) {
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    kernel<<<blocks, threads>>>(signal.in, signal.weights, signal.out, n);
}

long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds) {
    const double saved = genericSeconds - specializedSeconds;
    return saved <= 0 ? -1 : static_cast<long>(ceil(compileSeconds / saved));
}
