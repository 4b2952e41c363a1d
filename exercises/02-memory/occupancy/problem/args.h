#pragma once

#include <gpulab/exercise.h>

/// `flow` and `level` are rows x cols, row-major, and on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> flow = named("flow");
    gpulab::Buffer<int> level = named("level");
    int rows = named("rows");
    int cols = named("cols");
};

/// Returns how many groups one multiprocessor of a T4 holds at once, which may be none. A group has
/// `groupSize` work-items with `registers` each, and `localBytes` of local memory. Only
/// `localBytes` can be 0.
int residentGroups(int groupSize, int registers, int localBytes);

#include "examples.h"

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void launch(const Args& args);

inline void solve(const Args& args) {
    checkResidentGroups();
    launch(args);
}
#else
/// Enqueues the work. The kit waits for it.
void launch(gpulab::Resources& resources, const Args& args);

inline void solve(gpulab::Resources& resources, const Args& args) {
    checkResidentGroups();
    launch(resources, args);
}
#endif
