#include "args.h"

constexpr int blockSize = 64;
constexpr int side0 = 16;        // Of an image.
constexpr int side1 = side0 / 2; // Of the map that layer 1 leaves.
constexpr int side2 = side0 / 4;
constexpr int channels1 = 8;
constexpr int channels2 = 16;
constexpr int classes = 10;
constexpr int lanes = 32;
constexpr unsigned allLanes = 0xffffffff;

// A map in shared memory has a plane for each channel, with a border of zeros.
template <int channels, int side>
using Map = float[channels][side + 2][side + 2];

// Returns p[0] to p[3] with one load. Their address must be a multiple of 16 bytes.
__device__ float4 load4(const float* p) {
    return *reinterpret_cast<const float4*>(p);
}

// Gives `pooled` the channels from `first` on of point (y, x) of a layer's result: the convolution
// at the four points of its window, then ReLU and pooling.
template <int inputs, int side, int outputs>
__device__ void convolveAndPool(const Map<inputs, side>& map, const float* filters,
                                const float* biases, int y, int x, int first, float (&pooled)[4]) {
    float sums[4][4] = {}; // By channel and point.
    for (int input = 0; input < inputs; ++input) {
        float patch[4][4];
        for (int i = 0; i < 16; ++i) {
            patch[i / 4][i % 4] = map[input][2 * y + i / 4][2 * x + i % 4];
        }
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            const float4 weights = load4(&filters[(tap * inputs + input) * outputs + first]);
            for (int point = 0; point < 4; ++point) {
                const float value = patch[point / 2 + tap / 3][point % 2 + tap % 3];
                sums[0][point] += weights.x * value;
                sums[1][point] += weights.y * value;
                sums[2][point] += weights.z * value;
                sums[3][point] += weights.w * value;
            }
        }
    }
    for (int c = 0; c < 4; ++c) {
        const float top = fmaxf(fmaxf(sums[c][0], sums[c][1]), fmaxf(sums[c][2], sums[c][3]));
        pooled[c] = fmaxf(top + biases[first + c], 0.0f);
    }
}

// Each block computes the scores of one image.
__global__ void classify(const float* images, const float* filters1, const float* biases1,
                         const float* filters2, const float* biases2, const float* weights3,
                         const float* biases3, float* scores) {
    __shared__ Map<1, side0> image;
    __shared__ Map<channels1, side1> map1;
    __shared__ float ofWarps[blockSize / lanes][classes];
    const int id = threadIdx.x;

    for (int i = id; i < (side0 + 2) * (side0 + 2); i += blockSize) {
        const int y = i / (side0 + 2) - 1;
        const int x = i % (side0 + 2) - 1;
        const bool inside = y >= 0 && y < side0 && x >= 0 && x < side0;
        image[0][y + 1][x + 1] = inside ? images[(blockIdx.x * side0 + y) * side0 + x] : 0.0f;
    }
    for (int i = id; i < (side1 + 2) * (side1 + 2); i += blockSize) {
        for (int c = 0; c < channels1; ++c) {
            map1[c][i / (side1 + 2)][i % (side1 + 2)] = 0.0f;
        }
    }
    __syncthreads(); // The image and the border of map1 are complete.

    // Layer 1 has a point for each thread.
    float pooled[4];
    for (int first = 0; first < channels1; first += 4) {
        const int y = id / side1;
        const int x = id % side1;
        convolveAndPool<1, side0, channels1>(image, filters1, biases1, y, x, first, pooled);
        for (int c = 0; c < 4; ++c) {
            map1[first + c][y + 1][x + 1] = pooled[c];
        }
    }
    __syncthreads(); // map1 is complete.

    // Layer 2 has four values for each thread, which are next to each other for layer 3.
    const int point = 4 * id / channels2;
    convolveAndPool<channels1, side1, channels2>(map1, filters2, biases2, point / side2,
                                                 point % side2, 4 * id % channels2, pooled);
    for (int c = 0; c < classes; ++c) {
        const float4 w = load4(&weights3[4 * (c * blockSize + id)]);
        float sum = w.x * pooled[0] + w.y * pooled[1] + w.z * pooled[2] + w.w * pooled[3];
        for (int stride = lanes / 2; stride > 0; stride /= 2) {
            sum += __shfl_down_sync(allLanes, sum, stride);
        }
        if (id % lanes == 0) {
            ofWarps[id / lanes][c] = sum;
        }
    }
    __syncthreads(); // Both warps' sums are there.

    if (id < classes) {
        scores[blockIdx.x * classes + id] = biases3[id] + ofWarps[0][id] + ofWarps[1][id];
    }
}

void solve(const Args& args) {
    // Exactly one block for each image.
    classify<<<args.batch, blockSize>>>(args.images, args.filters1, args.biases1, args.filters2,
                                        args.biases2, args.weights3, args.biases3, args.scores);
}
