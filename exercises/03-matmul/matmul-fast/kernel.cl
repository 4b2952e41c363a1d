// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    // TODO: anything that is right, safe and fast. Your matmul-registers kernel is a start.
}
