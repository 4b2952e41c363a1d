// y = a x, where a is rows x cols and row-major.
// host.cpp picks one of two kernels by the type of the device.

#define ROWS 4 // Rows for each work-item on a CPU.

// For a CPU. A group is one work-item, which walks along ROWS rows at once. Each row is a stream
// through memory with a sum of its own, and a vector of x is loaded once for all of them.
kernel void matvecRows(global const float* a, global const float* x, global float* y, int rows,
                       int cols) {
    const int top = get_global_id(0) * ROWS;
    global const float* row[ROWS];
    float8 sums[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        row[r] = a + min(top + r, rows - 1) * cols; // Missing rows repeat the last.
        sums[r] = 0.0f;
    }
    const int steps = cols / 8;
    for (int i = 0; i < steps; ++i) {
        const float8 factors = vload8(i, x);
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            sums[r] += vload8(i, row[r]) * factors;
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        const float4 four = sums[r].lo + sums[r].hi;
        float sum = (four.x + four.y) + (four.z + four.w);
        for (int col = 8 * steps; col < cols; ++col) {
            sum += row[r][col] * x[col];
        }
        if (top + r < rows) {
            y[top + r] = sum;
        }
    }
}

#define GROUP 128

// For a GPU. A group computes one element of y.
kernel void matvec(global const float* a, global const float* x, global float* y, int rows,
                   int cols) {
    local float tree[GROUP];
    const int id = get_local_id(0);
    const int row = get_group_id(0);

    // The group moves along the row together, so a warp reads 32 consecutive floats.
    float sum = 0.0f;
    for (int col = id; col < cols; col += GROUP) {
        sum += a[row * cols + col] * x[col];
    }
    tree[id] = sum;

    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride) {
            tree[id] += tree[id + stride];
        }
    }
    if (id == 0) {
        y[row] = tree[0];
    }
}
