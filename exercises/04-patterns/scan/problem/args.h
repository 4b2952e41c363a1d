#pragma once

#include <gpulab/exercise.h>

/// `in` and `out` have n elements each, and are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> in = named("in");
    gpulab::Buffer<int> out = named("out");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
