#define LANES 16 // Work-items that share a row: a power of two.
#define GROUP_ROWS 8

// y = A x. Row r of A is the entries from rowStart[r] up to, but not including, rowStart[r + 1].
kernel void spmv(global const int* rowStart, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows) {
    local float partial[GROUP_ROWS][LANES];
    const int lane = get_local_id(0);
    const int slot = get_local_id(1);
    const int row = get_group_id(1) * GROUP_ROWS + slot;

    // Neighboring lanes take neighboring entries. The rows differ in length, so no barrier here.
    float sum = 0.0f;
    if (row < rows) {
        const int end = rowStart[row + 1];
        for (int i = rowStart[row] + lane; i < end; i += LANES) {
            sum += values[i] * x[columns[i]];
        }
    }
    partial[slot][lane] = sum;

    for (int stride = LANES / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < stride) {
            partial[slot][lane] += partial[slot][lane + stride];
        }
    }
    if (lane == 0 && row < rows) {
        y[row] = partial[slot][0];
    }
}
