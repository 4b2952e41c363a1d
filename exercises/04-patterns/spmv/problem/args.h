#pragma once

#include <gpulab/exercise.h>

/// y = A x, where A is rows x cols in CSR form. All arrays are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> rowStart = named("rowStart"); ///< rows + 1 places in the next two.
    gpulab::Buffer<const int> columns = named("columns");   ///< The column of each entry.
    gpulab::Buffer<const float> values = named("values");   ///< The value of each entry.
    gpulab::Buffer<const float> x = named("x");             ///< cols elements.
    gpulab::Buffer<float> y = named("y");                   ///< rows elements.
    int rows = named("rows");
    int cols = named("cols");
    int entries = named("entries"); ///< Equal to rowStart[rows], and at least 1.
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
