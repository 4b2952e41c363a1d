#pragma once

#include <gpulab/exercise.h>

#include <map>

/// One signal, its 2 * radius + 1 weights, and room for the filtered signal.
template <typename T>
struct Signal {
    gpulab::Buffer<const T> in, weights;
    gpulab::Buffer<T> out;
};

struct Args : gpulab::Arguments {
    Signal<float> floats{named("floatIn"), named("floatWeights"), named("floatOut")};
    Signal<int> ints{named("intIn"), named("intWeights"), named("intOut")};
    int radius = named("radius");
    int n = named("n");
};

/// (in, weights, out, n). There is no radius: it is compiled in.
template <typename T>
using Filter = gpulab::KernelRef<void(gpulab::Buffer<const T>, gpulab::Buffer<const T>,
                                      gpulab::Buffer<T>, int)>;

/// Returns the kernel for this type and radius: the very same one each time that it is asked for.
template <typename T>
Filter<T> filterFor(gpulab::Resources& resources, int radius);

/// Enqueues `filter` over the signal.
template <typename T>
void applyFilter(gpulab::Resources& resources, const Filter<T>& filter, const Signal<T>& signal);

/// Returns the fewest calls after which the compile has paid for itself, or -1 if it never does.
long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds);

#include "checks.h"
