#define SIDE 16  // Work-items along each side of a group.
#define TILE 64  // Elements of c along each side of a group's tile.
#define DEPTH 16 // Steps of k between two barriers.

// Four elements of a row, from `col` on, with zeros for what lies outside the matrix.
float4 loadQuad(global const float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) {
        return 0.0f;
    }
    global const float* p = matrix + row * cols + col;
    if (col + 4 <= cols) {
        return vload4(0, p);
    }
    return (float4)(p[0], col + 1 < cols ? p[1] : 0.0f, col + 2 < cols ? p[2] : 0.0f, 0.0f);
}

void storeQuad(float4 quad, global float* matrix, int rows, int cols, int row, int col) {
    if (row < rows && col + 4 <= cols) {
        vstore4(quad, 0, matrix + row * cols + col);
    } else if (row < rows) {
        const float parts[3] = {quad.x, quad.y, quad.z};
        for (int i = 0; col + i < cols; ++i) {
            matrix[row * cols + col + i] = parts[i];
        }
    }
}

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
// A work-item computes 4 neighbouring columns of 4 rows that lie SIDE apart.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    local float4 tileA[TILE][DEPTH / 4];
    local float4 tileB[DEPTH][TILE / 4];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int top = get_group_id(1) * TILE;
    const int col = get_group_id(0) * TILE + 4 * x;

    // Each tile has 256 quads, one for each work-item to load.
    const int rowOfA = (y * SIDE + x) / (DEPTH / 4);
    const int quadOfA = x % (DEPTH / 4);

    float4 sum[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int t = 0; t < k; t += DEPTH) {
        tileA[rowOfA][quadOfA] = loadQuad(a, m, k, top + rowOfA, t + 4 * quadOfA);
        tileB[y][x] = loadQuad(b, k, n, t + y, col);
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are complete.
#pragma unroll
        for (int q = 0; q < DEPTH / 4; ++q) {
            const float4 b0 = tileB[4 * q][x];
            const float4 b1 = tileB[4 * q + 1][x];
            const float4 b2 = tileB[4 * q + 2][x];
            const float4 b3 = tileB[4 * q + 3][x];
#pragma unroll
            for (int r = 0; r < 4; ++r) {
                const float4 fromA = tileA[y + r * SIDE][q];
                sum[r] = sum[r] + fromA.x * b0 + fromA.y * b1 + fromA.z * b2 + fromA.w * b3;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with them.
    }
#pragma unroll
    for (int r = 0; r < 4; ++r) {
        storeQuad(sum[r], c, m, n, top + y + r * SIDE, col);
    }
}
