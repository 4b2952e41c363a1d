// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    // Dimension 0 runs along a row, so a warp reads consecutive elements of b.
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (row < m && col < n) {
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + col];
        }
        c[row * n + col] = sum;
    }
}
