#pragma once

#include <gpulab/exercise.h>

/// sum[0] is to be the sum of the n floats of `in`. Both are on the device already, and `sum` does
/// not start as zero.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<float> sum = named("sum");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
