// An answer to matmul-registers in which a group makes 128x128 of c, and a work-item 8x8 of that
// with scalar arithmetic. Even a small case costs the engine a whole tile.

#define SIDE 16
#define PATCH 8
#define TILE (SIDE * PATCH)
#define DEPTH 8

float4 loadQuad(global const float* matrix, int rows, int cols, int row, int col) {
    if (row < rows && col + 4 <= cols) {
        return vload4(0, matrix + row * cols + col);
    }
    float parts[4] = {0.0f};
    for (int i = 0; row < rows && col + i < cols; ++i) {
        parts[i] = matrix[row * cols + col + i];
    }
    return vload4(0, parts);
}

kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    local float tileA[TILE][DEPTH];
    local float tileB[DEPTH][TILE];
    const int x = get_local_id(0), y = get_local_id(1), place = y * SIDE + x;
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    const int rowOfA = place / (DEPTH / 4), colOfA = place % (DEPTH / 4) * 4;
    const int rowOfB = place / (TILE / 4), colOfB = place % (TILE / 4) * 4;
    float sums[PATCH][PATCH] = {{0.0f}};
    for (int t = 0; t < k; t += DEPTH) {
        vstore4(loadQuad(a, m, k, top + rowOfA, t + colOfA), 0, &tileA[rowOfA][colOfA]);
        vstore4(loadQuad(b, k, n, t + rowOfB, left + colOfB), 0, &tileB[rowOfB][colOfB]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 0; step < DEPTH; ++step) {
            float fromB[PATCH];
            for (int j = 0; j < PATCH; ++j) {
                fromB[j] = tileB[step][x + j * SIDE];
            }
            for (int i = 0; i < PATCH; ++i) {
                const float fromA = tileA[y + i * SIDE][step];
                for (int j = 0; j < PATCH; ++j) {
                    sums[i][j] += fromA * fromB[j];
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < PATCH; ++i) {
        for (int j = 0; j < PATCH; ++j) {
            const int row = top + y + i * SIDE, col = left + x + j * SIDE;
            if (row < m && col < n) {
                c[row * n + col] = sums[i][j];
            }
        }
    }
}
