#include "args.h"

constexpr int tileSize = 64; // Bodies in a tile, and threads in a block.

// A body's position is in .x, .y and .z, and its mass in .w. An acceleration's .w is zero.
__global__ void nbody(const float4* __restrict__ bodies, float4* __restrict__ accelerations, int n,
                      float softening) {
    // TODO: add up the pull of all bodies on this one, a tile at a time (about 25 lines).
}

void solve(const Args& args) {
    // Both arrays are aligned as cudaMalloc aligns them, so they may be taken as float4s.
    const auto* bodies = reinterpret_cast<const float4*>(args.bodies);
    auto* accelerations = reinterpret_cast<float4*>(args.accelerations);

    // A thread for each body.
    const int blocks = (args.n + tileSize - 1) / tileSize;
    nbody<<<blocks, tileSize>>>(bodies, accelerations, args.n, args.softening);
}
