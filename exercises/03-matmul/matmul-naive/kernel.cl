// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    // TODO: compute one element of c in each work-item (about 9 lines).
}
