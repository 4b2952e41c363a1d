#include "args.h"

constexpr int tileSize = 64; // Bodies in a tile, and threads in a block.

// A body's position is in .x, .y and .z, and its mass in .w. An acceleration's .w is zero.
__global__ void nbody(const float4* __restrict__ bodies, float4* __restrict__ accelerations, int n,
                      float softening) {
    __shared__ float4 tile[tileSize];
    const int id = threadIdx.x;
    const int i = blockIdx.x * tileSize + id;
    // A thread past the end still helps to load. It computes for the last body, in vain.
    const float4 here = bodies[min(i, n - 1)];
    const float softening2 = softening * softening;

    float3 sum = {};
    for (int first = 0; first < n; first += tileSize) {
        // A body with no mass pulls on nothing, so the inner loop needs no guard.
        tile[id] = first + id < n ? bodies[first + id] : float4{};
        __syncthreads(); // The tile is complete.
#pragma unroll 8
        for (int j = 0; j < tileSize; ++j) {
            const float4 other = tile[j];
            const float3 d = make_float3(other.x - here.x, other.y - here.y, other.z - here.z);
            const float inverse = rsqrtf(softening2 + d.x * d.x + d.y * d.y + d.z * d.z);
            const float pull = other.w * inverse * inverse * inverse;
            sum.x += pull * d.x;
            sum.y += pull * d.y;
            sum.z += pull * d.z;
        }
        __syncthreads(); // Everyone has finished with it.
    }
    if (i < n) {
        accelerations[i] = make_float4(sum.x, sum.y, sum.z, 0.0f);
    }
}

void solve(const Args& args) {
    // Both arrays are aligned as cudaMalloc aligns them, so they may be taken as float4s.
    const auto* bodies = reinterpret_cast<const float4*>(args.bodies);
    auto* accelerations = reinterpret_cast<float4*>(args.accelerations);

    // A thread for each body.
    const int blocks = (args.n + tileSize - 1) / tileSize;
    nbody<<<blocks, tileSize>>>(bodies, accelerations, args.n, args.softening);
}
