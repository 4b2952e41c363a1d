#include "args.h"

constexpr int d = 16;         // Floats in a row of each matrix.
constexpr int blockSize = 64; // Threads in a block, each with one query.
constexpr int tile = 16;      // Keys between two barriers.

// out = softmax(q k^T / sqrt(d)) v, where the softmax is taken along each row.
__global__ void attention(const float* q, const float* k, const float* v, float* out, int queries,
                          int keys) {
    // TODO: pass over k and v a tile at a time, with a running softmax (about 45 lines).
}

void solve(const Args& args) {
    // A thread for each query.
    const int blocks = (args.queries + blockSize - 1) / blockSize;
    attention<<<blocks, blockSize>>>(args.q, args.k, args.v, args.out, args.queries, args.keys);
}
