#include "args.h"

constexpr int radius = 2;
constexpr int channels = 3;

// Each pixel of `out` is the mean of the pixels of `image` up to `radius` rows and columns away.
__global__ void blur(const unsigned char* image, unsigned char* out, int rows, int cols) {
    // TODO: blur one pixel in each thread (about 22 lines).
}

void solve(const Args& args) {
    const dim3 threads(16, 16);
    // TODO: this is a single block. Launch enough blocks to cover the image (2 lines).
    const dim3 blocks(1, 1);
    blur<<<blocks, threads>>>(args.image, args.out, args.rows, args.cols);
}
