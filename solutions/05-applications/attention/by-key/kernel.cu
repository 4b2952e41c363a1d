// The lab sheet's recurrence as it stands: one key at a time, and no padding. Four lanes share each
// query, and hold a float4 of it each.
#include "args.h"

constexpr int d = 16;
constexpr int parts = d / 4;
constexpr int blockQueries = 32;
constexpr int blockSize = blockQueries * parts;
constexpr int tile = blockSize / parts; // Each thread loads one float4 of each tile.
constexpr unsigned allLanes = 0xffffffff;

__global__ void attention(const float4* q, const float4* k, const float4* v, float4* out,
                          int queries, int keys) {
    __shared__ float4 tileK[tile * parts];
    __shared__ float4 tileV[tile * parts];
    const int part = threadIdx.x % parts;
    const int row = blockIdx.x * blockQueries + threadIdx.x / parts;

    const float4 query = q[min(row, queries - 1) * parts + part];
    float4 sum = {};
    float top = -INFINITY;
    float total = 0.0f;

    for (int first = 0; first < keys; first += tile) {
        const int count = min(tile, keys - first);
        if (threadIdx.x < count * parts) {
            tileK[threadIdx.x] = k[first * parts + threadIdx.x];
            tileV[threadIdx.x] = v[first * parts + threadIdx.x];
        }
        __syncthreads();
        for (int j = 0; j < count; ++j) {
            const float4 key = tileK[j * parts + part];
            float score = query.x * key.x + query.y * key.y + query.z * key.z + query.w * key.w;
            for (int bit = 1; bit < parts; bit *= 2) {
                score += __shfl_xor_sync(allLanes, score, bit);
            }
            score /= sqrtf(float{d});

            const float newTop = fmaxf(top, score);
            const float shrink = expf(top - newTop);
            const float weight = expf(score - newTop);
            const float4 value = tileV[j * parts + part];
            top = newTop;
            total = total * shrink + weight;
            sum = {sum.x * shrink + weight * value.x, sum.y * shrink + weight * value.y,
                   sum.z * shrink + weight * value.z, sum.w * shrink + weight * value.w};
        }
        __syncthreads();
    }
    if (row < queries) {
        out[row * parts + part] = {sum.x / total, sum.y / total, sum.z / total, sum.w / total};
    }
}

void solve(const Args& args) {
    // A row has 64 bytes, so every float4 is aligned.
    attention<<<(args.queries + blockQueries - 1) / blockQueries, blockSize>>>(
        reinterpret_cast<const float4*>(args.q), reinterpret_cast<const float4*>(args.k),
        reinterpret_cast<const float4*>(args.v), reinterpret_cast<float4*>(args.out), args.queries,
        args.keys);
}
