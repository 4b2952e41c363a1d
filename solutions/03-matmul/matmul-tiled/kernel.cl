#define TILE 16

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    local float tileA[TILE][TILE];
    local float tileB[TILE][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int col = get_global_id(0);
    const int row = get_global_id(1);

    // Work-items outside c stay in the loop: they help to load, and must reach the barriers.
    float sum = 0.0f;
    for (int t = 0; t < k; t += TILE) {
        tileA[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0.0f;
        tileB[y][x] = t + y < k && col < n ? b[(t + y) * n + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are complete.
        for (int i = 0; i < TILE; ++i) {
            sum += tileA[y][i] * tileB[i][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with them.
    }
    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}
