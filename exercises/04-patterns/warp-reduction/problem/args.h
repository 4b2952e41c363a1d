#pragma once

#include <gpulab/exercise.h>

/// `scores` is rows x cols and row-major. `best` and `winner` have an element for each row: its
/// largest score, and the first column that holds it. All are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> scores = named("scores");
    gpulab::Buffer<int> best = named("best");
    gpulab::Buffer<int> winner = named("winner");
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
