#define GROUP 128

// y = a x, where a is rows x cols and row-major. A group computes one element of y.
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
