#pragma once

#include <gpulab/exercise.h>

/// `image` and `out` are rows x cols and `filter` is 7 x 7, all row-major and on the device
/// already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> image = named("image");
    gpulab::Buffer<const float> filter = named("filter");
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
