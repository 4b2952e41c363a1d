#include "args.h"

constexpr int radius = 2;
constexpr int channels = 3;

// Each pixel of `out` is the mean of the pixels of `image` up to `radius` rows and columns away.
__global__ void blur(const unsigned char* image, unsigned char* out, int rows, int cols) {
    // x varies fastest, so neighbouring threads get pixels that are next in memory.
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) {
        return;
    }

    int red = 0, green = 0, blue = 0; // An unsigned char could not hold the sums.
    int count = 0;
    for (int y = row - radius; y <= row + radius; ++y) {
        for (int x = col - radius; x <= col + radius; ++x) {
            if (y >= 0 && y < rows && x >= 0 && x < cols) {
                const int neighbor = (y * cols + x) * channels;
                red += image[neighbor];
                green += image[neighbor + 1];
                blue += image[neighbor + 2];
                ++count;
            }
        }
    }

    const int pixel = (row * cols + col) * channels;
    out[pixel] = red / count;
    out[pixel + 1] = green / count;
    out[pixel + 2] = blue / count;
}

void solve(const Args& args) {
    const dim3 threads(16, 16);
    const dim3 blocks((args.cols + threads.x - 1) / threads.x,
                      (args.rows + threads.y - 1) / threads.y);
    blur<<<blocks, threads>>>(args.image, args.out, args.rows, args.cols);
}
