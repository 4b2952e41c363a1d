#include "args.h"

constexpr int blockSize = 256;
constexpr int lanes = 32;
constexpr int warps = blockSize / lanes;
constexpr unsigned allLanes = 0xffffffff;

// Returns, in lane 0, the sum of `value` over the warp. All its lanes must call it.
__device__ float warpSum(float value) {
    for (int stride = lanes / 2; stride > 0; stride /= 2) {
        value += __shfl_down_sync(allLanes, value, stride);
    }
    return value;
}

// Returns, in thread 0, the sum of `value` over the block. All its threads must call it.
__device__ float blockSum(float value) {
    __shared__ float warpSums[warps];
    const int lane = threadIdx.x % lanes;
    const int warp = threadIdx.x / lanes;

    value = warpSum(value);
    if (lane == 0) {
        warpSums[warp] = value;
    }
    __syncthreads();
    if (warp == 0) { // Lanes with nothing to add still take part in the shuffles.
        value = warpSum(lane < warps ? warpSums[lane] : 0.0f);
    }
    return value;
}

// Each block adds up its share of in[0..n) and writes the result to sums[blockIdx.x].
__global__ void reduce(const float* in, float* sums, int n) {
    // Steps of the whole grid keep neighbours on neighbouring elements, for any n.
    float sum = 0.0f;
    for (int i = blockIdx.x * blockSize + threadIdx.x; i < n; i += gridDim.x * blockSize) {
        sum += in[i];
    }
    sum = blockSum(sum);
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = sum;
    }
}

void solve(const Args& args) {
    // A block for every 1024 elements, up to a number that is enough to fill a GPU.
    const int share = 4 * blockSize;
    const int blocks = min((args.n + share - 1) / share, 1024);

    // Like the launches, the allocation and its release take their turn in stream 0, the default.
    float* partial = nullptr;
    cudaMallocAsync(&partial, blocks * sizeof(float), 0);
    reduce<<<blocks, blockSize>>>(args.in, partial, args.n);
    reduce<<<1, blockSize>>>(partial, args.sum, blocks);
    cudaFreeAsync(partial, 0);
}
