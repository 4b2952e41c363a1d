#include "args.h"

constexpr int blockSize = 256;
constexpr int maxCols = 8192;
constexpr int share = maxCols / blockSize; // The most elements of a row that fall to one thread.
constexpr int lanes = 32;
constexpr int warps = blockSize / lanes;
constexpr unsigned allLanes = 0xffffffff;

// Combines `value` over the block, and returns the result to every thread. All must call it.
template <typename Combine>
__device__ float blockReduce(float value, float* ofWarps, Combine combine) {
    for (int bit = lanes / 2; bit > 0; bit /= 2) {
        value = combine(value, __shfl_xor_sync(allLanes, value, bit));
    }
    if (threadIdx.x % lanes == 0) {
        ofWarps[threadIdx.x / lanes] = value;
    }
    __syncthreads(); // Every warp's value is there.
    value = ofWarps[0];
    for (int warp = 1; warp < warps; ++warp) {
        value = combine(value, ofWarps[warp]);
    }
    __syncthreads(); // Everyone has the result, so the next call may overwrite the array.
    return value;
}

// Each block turns one row of `in` into its softmax, in the same row of `out`.
__global__ void softmax(const float* in, float* out, int cols) {
    __shared__ float ofWarps[warps];
    const int rowStart = blockIdx.x * cols;

    // Unrolled loops index this array with constants, which lets it stay in registers.
    float kept[share];
    float top = -INFINITY;
#pragma unroll
    for (int i = 0; i < share; ++i) {
        const int col = i * blockSize + threadIdx.x;
        kept[i] = col < cols ? in[rowStart + col] : -INFINITY; // Padding must weigh nothing.
        top = fmaxf(top, kept[i]);
    }
    top = blockReduce(top, ofWarps, [](float a, float b) { return fmaxf(a, b); });

    float total = 0.0f;
#pragma unroll
    for (int i = 0; i < share; ++i) {
        kept[i] = expf(kept[i] - top);
        total += kept[i];
    }
    const float scale = 1.0f / blockReduce(total, ofWarps, [](float a, float b) { return a + b; });

#pragma unroll
    for (int i = 0; i < share; ++i) {
        const int col = i * blockSize + threadIdx.x;
        if (col < cols) {
            out[rowStart + col] = kept[i] * scale;
        }
    }
}

void solve(const Args& args) {
    // Exactly one block for each row.
    softmax<<<args.rows, blockSize>>>(args.in, args.out, args.cols);
}
