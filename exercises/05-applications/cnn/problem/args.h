#pragma once

#include <gpulab/exercise.h>

/// A network's weights, a batch of images, and room for their scores. All are row-major and on the
/// device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> images = named("images");     ///< [batch][16][16]
    gpulab::Buffer<const float> filters1 = named("filters1"); ///< [3][3][1][8]
    gpulab::Buffer<const float> biases1 = named("biases1");   ///< [8]
    gpulab::Buffer<const float> filters2 = named("filters2"); ///< [3][3][8][16]
    gpulab::Buffer<const float> biases2 = named("biases2");   ///< [16]
    gpulab::Buffer<const float> weights3 = named("weights3"); ///< [10][4][4][16]
    gpulab::Buffer<const float> biases3 = named("biases3");   ///< [10]
    gpulab::Buffer<float> scores = named("scores");           ///< [batch][10]
    int batch = named("batch");
};

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void solve(const Args& args);
#else
/// Enqueues the work. The kit waits for it.
void solve(gpulab::Resources& resources, const Args& args);
#endif
