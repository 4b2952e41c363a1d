#pragma once

#include <gpulab/exercise.h>

/// Each row of `out` is to be the softmax of that row of `in`. Both are rows x cols, row-major and
/// on the device already. `cols` is at most 8192.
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
