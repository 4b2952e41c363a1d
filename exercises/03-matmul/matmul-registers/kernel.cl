#define SIDE 16  // Work-items along each side of a group.
#define TILE 64  // Elements of c along each side of a group's tile.
#define DEPTH 16 // Steps of k between two barriers.

// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
    // TODO: keep a 4x4 block of c in each work-item, and load with vload4 (about 50 lines).
}
