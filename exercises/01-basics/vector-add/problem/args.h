#pragma once

#include <gpulab/exercise.h>

/// c = a + b. The arrays are on the device already, and c does not start as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> a = named("a");
    gpulab::Buffer<const float> b = named("b");
    gpulab::Buffer<float> c = named("c");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
