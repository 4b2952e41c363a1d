#pragma once

#include <gpulab/exercise.h>

/// All four arrays have n elements, and are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const cl_uint> keys = named("keys");
    gpulab::Buffer<const cl_uint> values = named("values");
    gpulab::Buffer<cl_uint> sortedKeys = named("sortedKeys");
    gpulab::Buffer<cl_uint> sortedValues = named("sortedValues");
    int n = named("n");
};

/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
