#pragma once

#include <gpulab/exercise.h>

/// `values` holds n bytes and `counts` has 256 bins. Both are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const cl_uchar> values = named("values");
    gpulab::Buffer<cl_uint> counts = named("counts");
    int n = named("n");
};

/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
