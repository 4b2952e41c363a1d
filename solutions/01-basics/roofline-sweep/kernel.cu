#include "args.h"

const double predictedRidge = 1030.0 / 115;
const int predictedRounds = 36; // An intensity of 9.

double attainableGflops(int rounds, double peakGflops, double bandwidthGBs) {
    const double intensity = 2.0 * rounds / (2 * sizeof(float));
    return fmin(peakGflops, intensity * bandwidthGBs);
}

// Applies x = x * a + b to every float, `rounds` times. The arrays hold `count` float4s.
__global__ void sweep(const float4* in, float4* out, float a, float b, int count, int rounds) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) {
        return;
    }
    float4 v = in[i];
    for (int round = 0; round < rounds; ++round) {
        // Four chains, of which none waits for another.
        v.x = v.x * a + b;
        v.y = v.y * a + b;
        v.z = v.z * a + b;
        v.w = v.w * a + b;
    }
    out[i] = v;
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
