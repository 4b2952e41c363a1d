#include "args.h"

constexpr int n = 512; // Complex values in a signal. Each is a float2, whose x is the real part.
constexpr int butterflies = n / 2; // In a stage. A block has a thread for each.
constexpr float pi = 3.14159265f;

// Returns value * exp(-i pi k / span).
__device__ float2 twiddled(float2 value, int k, int span) {
    const float angle = -pi * k / span;
    const float c = __cosf(angle);
    const float s = __sinf(angle);
    return {value.x * c - value.y * s, value.x * s + value.y * c};
}

// Each block transforms one signal.
__global__ void fft(const float2* in, float2* out) {
    // TODO: nine stages of butterflies, which meet in shared memory (about 25 lines).
}

void solve(const Args& args) {
    fft<<<args.batch, butterflies>>>(reinterpret_cast<const float2*>(args.in),
                                     reinterpret_cast<float2*>(args.out));
}
