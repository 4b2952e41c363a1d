#pragma once

#include <gpulab/exercise.h>

/// All arrays are on the device already. `circles` and `colors` are n x 4, and a kernel may take
/// each as n of `float4`. `image` is rows x cols x 3, and does not start as white or as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> circles = named("circles"); ///< x, y, the radius and a zero.
    gpulab::Buffer<const float> colors = named("colors");   ///< Red, green, blue and alpha.
    gpulab::Buffer<float> image = named("image");           ///< Red, green and blue.
    int rows = named("rows");
    int cols = named("cols");
    int n = named("n");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
