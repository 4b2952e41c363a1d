#include "args.h"

constexpr int blockSize = 192;
constexpr int kinds = 3;
constexpr float rate = 1.0f / 256;

__device__ float conduct(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        t -= rate * t;
    }
    return t;
}

__device__ float convect(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        t -= rate * t * t;
    }
    return t;
}

__device__ float radiate(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        const float squared = t * t;
        t -= rate * squared * squared;
    }
    return t;
}

// after[i] is before[i] after `steps` steps of conduct, convect or radiate, as i % 3 is 0, 1 or 2.
__global__ void cool(const float* before, float* after, int n, int steps) {
    // TODO: choose this thread's body, and cool it (about 15 lines).
}

void solve(const Args& args) {
    const int blocks = (args.n + blockSize - 1) / blockSize;
    cool<<<blocks, blockSize>>>(args.before, args.after, args.n, args.steps);
}
