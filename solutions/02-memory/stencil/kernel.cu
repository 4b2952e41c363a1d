#include "args.h"

#include <utility>

// One step: an inner cell becomes the mean of its four neighbours. The border stays as it is.
__global__ void jacobiStep(const float* in, float* out, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) {
        return;
    }
    const int i = row * cols + col;
    if (row == 0 || row == rows - 1 || col == 0 || col == cols - 1) {
        out[i] = in[i];
    } else {
        out[i] = 0.25f * (in[i - cols] + in[i + cols] + in[i - 1] + in[i + 1]);
    }
}

void solve(const Args& args) {
    // A thread for each cell. x runs along the columns.
    const dim3 threads(32, 8);
    const dim3 blocks((args.cols + threads.x - 1) / threads.x,
                      (args.rows + threads.y - 1) / threads.y);

    // Swapping the pointers moves no data. The stream keeps the steps in order.
    float* from = args.grid;
    float* to = args.result;
    for (int step = 0; step < args.steps; ++step) {
        jacobiStep<<<blocks, threads>>>(from, to, args.rows, args.cols);
        std::swap(from, to);
    }
    // An even number of steps ends where it began.
    if (args.steps % 2 == 0) {
        const size_t bytes = sizeof(float) * args.rows * args.cols;
        cudaMemcpyAsync(args.result, args.grid, bytes, cudaMemcpyDeviceToDevice);
    }
}
