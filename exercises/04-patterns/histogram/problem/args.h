#pragma once

#include <gpulab/exercise.h>

/// `values` holds n bytes and `counts` has 256 bins. Both are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const unsigned char> values = named("values");
    gpulab::Buffer<unsigned> counts = named("counts");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
