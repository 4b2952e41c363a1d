#pragma once

#include <gpulab/exercise.h>

/// Those of the n elements of `in` that are greater than `threshold` go to `out`, in their order,
/// and their number to count[0]. `out` has just enough room. All are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> in = named("in");
    gpulab::Buffer<int> out = named("out");
    gpulab::Buffer<int> count = named("count");
    int threshold = named("threshold");
    int n = named("n");
};

#include "exclusive_scan.h"

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
