#define TILE 16

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    // TODO: walk along k one tile at a time, through local memory (about 20 lines).
}
