#include "args.h"

constexpr int blockSize = 64;
constexpr int side0 = 16;        // Of an image.
constexpr int side1 = side0 / 2; // Of the map that layer 1 leaves.
constexpr int side2 = side0 / 4;
constexpr int channels1 = 8;
constexpr int channels2 = 16;
constexpr int classes = 10;

// Each block computes the scores of one image.
__global__ void classify(const float* images, const float* filters1, const float* biases1,
                         const float* filters2, const float* biases2, const float* weights3,
                         const float* biases3, float* scores) {
    // TODO: the three layers (about 95 lines, with a function for layers 1 and 2).
}

void solve(const Args& args) {
    // Exactly one block for each image.
    classify<<<args.batch, blockSize>>>(args.images, args.filters1, args.biases1, args.filters2,
                                        args.biases2, args.weights3, args.biases3, args.scores);
}
