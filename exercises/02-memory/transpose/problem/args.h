#pragma once

#include <gpulab/exercise.h>

/// `in` is rows x cols and `out` is cols x rows, both row-major and on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<float> out = named("out");
    int rows = named("rows");
    int cols = named("cols");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
