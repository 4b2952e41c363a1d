#pragma once

#include <gpulab/exercise.h>

/// One level of a breadth-first search of a graph in CSR form. All arrays are on the device
/// already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const int> edgeStart = named("edgeStart"); ///< vertices + 1 places in `targets`.
    gpulab::Buffer<const int> targets = named("targets");     ///< Where each edge leads.
    gpulab::Buffer<const int> frontier = named("frontier");   ///< The vertices of `level` - 1.
    gpulab::Buffer<const int> oldLevels = named("oldLevels"); ///< For each vertex; -1 if unseen.
    gpulab::Buffer<int> levels = named("levels");             ///< The same, after this level.
    gpulab::Buffer<int> next = named("next");                 ///< The new vertices, in any order.
    gpulab::Buffer<int> nextSize = named("nextSize");         ///< One element: how many those are.
    int vertices = named("vertices");
    int edges = named("edges"); ///< Of the whole graph: edgeStart[vertices].
    int frontierSize = named("frontierSize");
    int level = named("level"); ///< What the new vertices get in `levels`.
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
