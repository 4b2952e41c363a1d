#define TILE 16

// shifted[row][col] = in[row][col] + weights[col]
kernel void shift(global const float* in, global const float* weights, global float* shifted,
                  int rows, int cols) {
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (row < rows && col < cols) {
        const int from = row * cols + col;
        shifted[row * cols + col] = in[from] + weights[col];
    }
}

// mirrored[row][col] = in[row][cols - 1 - col]
kernel void mirror(global const float* in, global float* mirrored, int rows, int cols) {
    const int col = get_group_id(0) * get_local_size(0) + get_local_id(0);
    const int row = get_global_id(1);
    if (row < rows && col < cols) {
        mirrored[row * cols + col] = in[row * cols + cols - 1 - col];
    }
}

// slopes[row][col] = in[row][col + 1] - in[row][col], or 0 in the last column
kernel void slope(global const float* in, global float* slopes, int rows, int cols) {
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (row < rows && col < cols) {
        const int i = row * cols + col;
        slopes[i] = col + 1 < cols ? in[i + 1] - in[i] : 0.0f;
    }
}

// scaled[row][col] = in[row][col] * weights[col]. A group's first row loads its weights.
kernel void scale(global const float* in, global const float* weights, global float* scaled,
                  int rows, int cols) {
    local float factors[TILE];
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (get_local_id(1) == 0 && col < cols) {
        factors[get_local_id(0)] = weights[col];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row < rows && col < cols) {
        scaled[row * cols + col] = in[row * cols + col] * factors[get_local_id(0)];
    }
}

// sums[col] = the sum of in[row][col] over all rows
kernel void sumColumns(global const float* in, global float* sums, int rows, int cols) {
    const int col = get_global_id(0);
    if (col < cols) {
        float total = 0.0f;
        for (int row = 0; row < rows; ++row) {
            total += in[row * cols + col];
        }
        sums[col] = total;
    }
}

// dots[row] = the sum of in[row][col] * weights[col] over all columns. A group shares the weights,
// TILE at a time.
kernel void dotRows(global const float* in, global const float* weights, global float* dots,
                    int rows, int cols) {
    local float tile[TILE];
    const int row = get_global_id(0);
    const int lane = get_local_id(0);
    float sum = 0.0f;
    for (int first = 0; first < cols; first += TILE) {
        const int count = min(TILE, cols - first);
        if (lane < count) {
            tile[lane] = weights[first + lane];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row < rows) {
            for (int k = 0; k < count; ++k) {
                sum += in[row * cols + first + k] * tile[k];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // All have used this tile before any loads the next.
    }
    if (row < rows) {
        dots[row] = sum;
    }
}
