#define SIDE 16 // Work-items along each side of a group.
#define PATCH 8 // Elements of c along each side of a work-item's patch.
#define TILE (SIDE * PATCH)
#define DEPTH 8 // Steps of k between two barriers.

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

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
// A work-item computes PATCH neighbouring columns of PATCH neighbouring rows.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    local float tileA[DEPTH][TILE]; // Transposed, so that a patch's values lie side by side.
    local float tileB[DEPTH][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int top = get_group_id(1) * TILE;
    const int left = get_group_id(0) * TILE;

    // Each tile has 256 quads, one for each work-item to load.
    const int me = y * SIDE + x;
    const int rowOfA = me / (DEPTH / 4);
    const int colOfA = me % (DEPTH / 4) * 4;
    const int rowOfB = me / (TILE / 4);
    const int colOfB = me % (TILE / 4) * 4;

    float sum[PATCH][PATCH] = {{0.0f}};
    for (int t = 0; t < k; t += DEPTH) {
        const float4 quad = loadQuad(a, m, k, top + rowOfA, t + colOfA);
        tileA[colOfA][rowOfA] = quad.x;
        tileA[colOfA + 1][rowOfA] = quad.y;
        tileA[colOfA + 2][rowOfA] = quad.z;
        tileA[colOfA + 3][rowOfA] = quad.w;
        vstore4(loadQuad(b, k, n, t + rowOfB, left + colOfB), 0, &tileB[rowOfB][colOfB]);
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are complete.
        for (int i = 0; i < DEPTH; ++i) {
#pragma unroll
            for (int r = 0; r < PATCH; ++r) {
#pragma unroll
                for (int s = 0; s < PATCH; ++s) {
                    sum[r][s] += tileA[i][y * PATCH + r] * tileB[i][x * PATCH + s];
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with them.
    }
#pragma unroll
    for (int r = 0; r < PATCH; ++r) {
#pragma unroll
        for (int s = 0; s < PATCH; ++s) {
            const int row = top + y * PATCH + r;
            const int col = left + x * PATCH + s;
            if (row < m && col < n) {
                c[row * n + col] = sum[r][s];
            }
        }
    }
}
