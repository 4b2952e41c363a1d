#define LANES 16 // Work-items that share a row: a power of two.
#define GROUP_ROWS 8

// y = A x. Row r of A is the entries from rowStart[r] up to, but not including, rowStart[r + 1].
kernel void spmv(global const int* rowStart, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows) {
    // TODO: each lane sums a share of its row, then the lanes add up their sums (about 22 lines).
}
