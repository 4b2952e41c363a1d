#pragma once

#include <gpulab/exercise.h>

/// The arrays are on the device already. Their names and types are those of problem.cpp.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<float> out = named("out");
    int n = named("n");
};

/// Enqueues the work. The kit waits for it.
#ifdef __CUDACC__
void solve(const Args& args);
#else
void solve(gpulab::Resources& resources, const Args& args);
#endif
