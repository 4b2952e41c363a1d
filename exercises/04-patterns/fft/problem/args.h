#pragma once

#include <gpulab/exercise.h>

/// `in` holds `batch` signals of 512 complex values, and `out` is to hold their Fourier transforms.
/// A value is two floats, the real part first. Both arrays are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<float> out = named("out");
    int batch = named("batch");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
