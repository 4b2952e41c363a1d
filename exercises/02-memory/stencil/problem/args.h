#pragma once

#include <gpulab/exercise.h>

/// Both arrays are rows x cols, row-major and on the device already. `grid` holds the temperatures
/// at the start and may be overwritten. `result` must hold them after `steps` steps.
struct Args : gpulab::Arguments {
    gpulab::Buffer<float> grid = named("grid");
    gpulab::Buffer<float> result = named("result");
    int rows = named("rows");
    int cols = named("cols");
    int steps = named("steps");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
