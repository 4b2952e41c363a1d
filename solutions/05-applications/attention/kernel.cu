#include "args.h"

constexpr int d = 16;         // Floats in a row of each matrix.
constexpr int blockSize = 64; // Threads in a block, each with one query.
constexpr int tile = 16;      // Keys between two barriers.

// out = softmax(q k^T / sqrt(d)) v, where the softmax is taken along each row.
__global__ void attention(const float* q, const float* k, const float* v, float* out, int queries,
                          int keys) {
    __shared__ float tileK[tile * d];
    __shared__ float tileV[tile * d];
    const int row = blockIdx.x * blockSize + threadIdx.x;

    // A thread past the end still helps to load. It computes for the last query, in vain.
    float query[d];
    for (int c = 0; c < d; ++c) {
        query[c] = q[min(row, queries - 1) * d + c] * rsqrtf(float{d});
    }
    float top = -INFINITY; // The largest score so far. The weights in sum and total are against it.
    float total = 0.0f;
    float sum[d] = {};

    for (int first = 0; first < keys; first += tile) {
        for (int i = threadIdx.x; i < tile * d; i += blockSize) {
            const bool inside = first * d + i < keys * d;
            tileK[i] = inside ? k[first * d + i] : 0.0f;
            tileV[i] = inside ? v[first * d + i] : 0.0f;
        }
        __syncthreads(); // The tiles are complete.

        // Unrolled loops index `score` with constants, which lets it stay in registers.
        float score[tile];
        float newTop = top;
#pragma unroll
        for (int j = 0; j < tile; ++j) {
            float dot = 0.0f;
            for (int c = 0; c < d; ++c) {
                dot += query[c] * tileK[j * d + c];
            }
            score[j] = first + j < keys ? dot : -INFINITY; // Padding must weigh nothing.
            newTop = fmaxf(newTop, score[j]);
        }

        // One correction for the whole tile. A tile has a real key, so newTop is finite.
        const float shrink = __expf(top - newTop);
        top = newTop;
        total *= shrink;
        for (int c = 0; c < d; ++c) {
            sum[c] *= shrink;
        }
#pragma unroll
        for (int j = 0; j < tile; ++j) {
            const float weight = __expf(score[j] - top);
            total += weight;
            for (int c = 0; c < d; ++c) {
                sum[c] += weight * tileV[j * d + c];
            }
        }
        __syncthreads(); // Everyone has finished with them.
    }
    if (row < queries) {
        for (int c = 0; c < d; ++c) {
            out[row * d + c] = sum[c] / total;
        }
    }
}

void solve(const Args& args) {
    // A thread for each query.
    const int blocks = (args.queries + blockSize - 1) / blockSize;
    attention<<<blocks, blockSize>>>(args.q, args.k, args.v, args.out, args.queries, args.keys);
}
