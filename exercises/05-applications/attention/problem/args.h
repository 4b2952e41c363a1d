#pragma once

#include <gpulab/exercise.h>

/// `q` and `out` are queries x 16, and `k` and `v` are keys x 16. All are row-major and on the
/// device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> q = named("q");
    gpulab::Buffer<const float> k = named("k");
    gpulab::Buffer<const float> v = named("v");
    gpulab::Buffer<float> out = named("out");
    int queries = named("queries");
    int keys = named("keys");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
