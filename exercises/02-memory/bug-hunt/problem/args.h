#pragma once

#include <gpulab/exercise.h>

/// `in` is rows x cols and row-major, and `weights` has one element for each column. Each kernel
/// has an output of its own. All are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<const float> weights = named("weights");
    gpulab::Buffer<float> shifted = named("shifted");   ///< rows x cols
    gpulab::Buffer<float> mirrored = named("mirrored"); ///< rows x cols
    gpulab::Buffer<float> slopes = named("slopes");     ///< rows x cols
    gpulab::Buffer<float> scaled = named("scaled");     ///< rows x cols
    gpulab::Buffer<float> sums = named("sums");         ///< cols
    gpulab::Buffer<float> dots = named("dots");         ///< rows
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
