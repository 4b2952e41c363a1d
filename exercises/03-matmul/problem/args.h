#pragma once

#include <gpulab/exercise.h>

/// c = a b, where a is m x k, b is k x n and c is m x n. All are row-major and on the device
/// already, and c does not start as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> a = named("a");
    gpulab::Buffer<const float> b = named("b");
    gpulab::Buffer<float> c = named("c");
    int m = named("m");
    int n = named("n");
    int k = named("k");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
