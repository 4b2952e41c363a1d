#pragma once

#include <gpulab/exercise.h>

/// `a` and `b` are sorted, and each has at least one key. All arrays are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> a = named("a");       ///< m keys.
    gpulab::Buffer<const int> b = named("b");       ///< n keys.
    gpulab::Buffer<int> merged = named("merged");   ///< m + n keys.
    gpulab::Buffer<int> origins = named("origins"); ///< For each of those: i, or m + j for b[j].
    int m = named("m");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
