#pragma once

#include <gpulab/exercise.h>

/// All four arrays have n elements, and are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const unsigned> keys = named("keys");
    gpulab::Buffer<const unsigned> values = named("values");
    gpulab::Buffer<unsigned> sortedKeys = named("sortedKeys");
    gpulab::Buffer<unsigned> sortedValues = named("sortedValues");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
