#include "args.h"

constexpr int lanes = 16; // Threads that share a row: a power of two.
constexpr int blockRows = 8;

// y = A x. Row r of A is the entries from rowStart[r] up to, but not including, rowStart[r + 1].
__global__ void spmv(const int* rowStart, const int* columns, const float* values, const float* x,
                     float* y, int rows) {
    // TODO: each lane sums a share of its row, then the lanes add up their sums (about 20 lines).
}

void solve(const Args& args) {
    // In a block, x runs along a row and y picks the row. The blocks lie along the grid's x, since
    // its y ends at 65535.
    const dim3 threads(lanes, blockRows);
    const int blocks = (args.rows + blockRows - 1) / blockRows;
    spmv<<<blocks, threads>>>(args.rowStart, args.columns, args.values, args.x, args.y, args.rows);
}
