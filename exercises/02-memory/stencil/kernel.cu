#include "args.h"

#include <utility>

// One step: an inner cell becomes the mean of its four neighbours. The border stays as it is.
__global__ void jacobiStep(const float* in, float* out, int rows, int cols) {
    // TODO: write one cell of `out` in each thread (about 11 lines).
}

void solve(const Args& args) {
    // A thread for each cell. x runs along the columns.
    const dim3 threads(32, 8);
    const dim3 blocks((args.cols + threads.x - 1) / threads.x,
                      (args.rows + threads.y - 1) / threads.y);

    // TODO: this is one step. Make args.steps of them, and end in args.result (about 10 lines).
    jacobiStep<<<blocks, threads>>>(args.grid, args.result, args.rows, args.cols);
}
