#include "args.h"

constexpr int blockSize = 256;
constexpr int maxCols = 8192;
constexpr int share = maxCols / blockSize; // The most elements of a row that fall to one thread.

// Each block turns one row of `in` into its softmax, in the same row of `out`.
__global__ void softmax(const float* in, float* out, int cols) {
    // TODO: load the row once, find its top and its total, and store it (about 45 lines, with a
    // function for the reductions).
}

void solve(const Args& args) {
    // Exactly one block for each row.
    softmax<<<args.rows, blockSize>>>(args.in, args.out, args.cols);
}
