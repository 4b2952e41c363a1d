#include "args.h"

constexpr int blockSize = 128;

// y = a x, where a is rows x cols and row-major. A block computes one element of y.
__global__ void matvec(const float* a, const float* x, float* y, int rows, int cols) {
    // TODO: share the row among the block's threads, then add up their sums (about 18 lines).
}

void solve(const Args& args) {
    // Exactly one block for each row.
    matvec<<<args.rows, blockSize>>>(args.a, args.x, args.y, args.rows, args.cols);
}
