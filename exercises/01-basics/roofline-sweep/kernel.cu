#include "args.h"

// TODO: predict these for a device of 1030 GFLOP/s and 115 GB/s (2 numbers).
const double predictedRidge = 0;
const int predictedRounds = 0;

double attainableGflops(int rounds, double peakGflops, double bandwidthGBs) {
    // TODO: the roof's height at this kernel's intensity (2 lines).
    return 0;
}

// Applies x = x * a + b to every float, `rounds` times. The arrays hold `count` float4s.
__global__ void sweep(const float4* in, float4* out, float a, float b, int count, int rounds) {
    // TODO: load, repeat, store (about 12 lines).
}

void launchSweep(const Args& args) {
    // A thread for each float4. A vector of 8 floats is two of them.
    const int count = 2 * args.vectors;
    const int threads = 256;
    const int blocks = (count + threads - 1) / threads;
    const auto* in = reinterpret_cast<const float4*>(args.in);
    auto* out = reinterpret_cast<float4*>(args.out);
    sweep<<<blocks, threads>>>(in, out, args.a, args.b, count, args.rounds);
}
