#pragma once

#include <gpulab/exercise.h>

/// y = a x, where `a` is rows x cols and row-major, `x` has cols elements and `y` has rows. The
/// arrays are on the device already, and `y` does not start as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> a = named("a");
    gpulab::Buffer<const float> x = named("x");
    gpulab::Buffer<float> y = named("y");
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
