// A launch for each step, and a thread for each of its values.
#include "args.h"

constexpr int blockSize = 64;

template <int side, int inputs, int outputs>
__global__ void convolve(const float* in, const float* filters, const float* biases, float* out) {
    const int i = blockIdx.x * blockSize + threadIdx.x;
    const int output = i % outputs;
    const int x = i / outputs % side;
    const int y = i / outputs / side % side;
    const int image = i / outputs / side / side;
    float sum = biases[output];
    for (int tap = 0; tap < 9; ++tap) {
        const int row = y + tap / 3 - 1;
        const int col = x + tap % 3 - 1;
        if (row >= 0 && row < side && col >= 0 && col < side) {
            for (int input = 0; input < inputs; ++input) {
                sum += filters[(tap * inputs + input) * outputs + output] *
                       in[((image * side + row) * side + col) * inputs + input];
            }
        }
    }
    out[i] = fmaxf(sum, 0.0f);
}

// `side` is that of `in`, whose images lie one below the other.
template <int side, int channels>
__global__ void pool(const float* in, float* out) {
    const int i = blockIdx.x * blockSize + threadIdx.x;
    const int x = i / channels % (side / 2);
    const int y = i / channels / (side / 2);
    const float* upper = in + (2 * y * side + 2 * x) * channels + i % channels;
    const float* lower = upper + side * channels;
    out[i] = fmaxf(fmaxf(upper[0], upper[channels]), fmaxf(lower[0], lower[channels]));
}

__global__ void dense(const float* in, const float* weights, const float* biases, float* out,
                      int count) {
    const int i = blockIdx.x * blockSize + threadIdx.x;
    if (i < count) {
        float sum = biases[i % 10];
        for (int feature = 0; feature < 256; ++feature) {
            sum += weights[i % 10 * 256 + feature] * in[i / 10 * 256 + feature];
        }
        out[i] = sum;
    }
}

void solve(const Args& args) {
    const int blocks1 = args.batch * 16 * 16 * 8 / blockSize;
    const int blocks2 = args.batch * 8 * 8 * 16 / blockSize;
    const int count3 = args.batch * 10;
    float* full = nullptr;
    float* pooled = nullptr;
    cudaMallocAsync(&full, blocks1 * blockSize * sizeof(float), 0);
    cudaMallocAsync(&pooled, blocks1 / 4 * blockSize * sizeof(float), 0);
    convolve<16, 1, 8><<<blocks1, blockSize>>>(args.images, args.filters1, args.biases1, full);
    pool<16, 8><<<blocks1 / 4, blockSize>>>(full, pooled);
    convolve<8, 8, 16><<<blocks2, blockSize>>>(pooled, args.filters2, args.biases2, full);
    pool<8, 16><<<blocks2 / 4, blockSize>>>(full, pooled);
    dense<<<(count3 + blockSize - 1) / blockSize, blockSize>>>(pooled, args.weights3, args.biases3,
                                                               args.scores, count3);
    cudaFreeAsync(full, 0);
    cudaFreeAsync(pooled, 0);
}
