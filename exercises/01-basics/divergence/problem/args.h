#pragma once

#include <gpulab/exercise.h>

/// `before` and `after` hold the temperatures of n bodies, each of which cools for `steps` steps.
/// Both are on the device already, and `after` does not start as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> before = named("before");
    gpulab::Buffer<float> after = named("after");
    int n = named("n");
    int steps = named("steps");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
