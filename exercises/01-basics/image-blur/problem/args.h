#pragma once

#include <gpulab/exercise.h>

/// `image` and `out` have `rows` rows of `cols` pixels, and a pixel is three bytes: red, green and
/// blue. Both are on the device already, and `out` does not start as zeros.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const unsigned char> image = named("image");
    gpulab::Buffer<unsigned char> out = named("out");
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
