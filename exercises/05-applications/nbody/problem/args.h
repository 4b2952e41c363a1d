#pragma once

#include <gpulab/exercise.h>

/// Both arrays are n x 4 and on the device already. A kernel may take them as n of `float4`.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> bodies = named("bodies");         ///< x, y, z and the mass.
    gpulab::Buffer<float> accelerations = named("accelerations"); ///< x, y, z and a zero.
    int n = named("n");
    float softening = named("softening"); ///< A length above zero, not yet squared.
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
