#pragma once

#include <gpulab/exercise.h>

#ifndef __CUDACC__
#include <map>
#endif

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

#ifdef __CUDACC__
/// A pointer to a kernel, which is launched as the kernel is. There is no radius: it is compiled
/// in.
template <typename T>
using Filter = void (*)(const T* in, const T* weights, T* out, int n);

/// There is an instance of the kernel for each radius from 1 to this.
constexpr int maxRadius = 4;

/// Returns the instance for this type and radius, or nullptr if there is none.
template <typename T>
Filter<T> filterFor(int radius);

/// Launches `kernel` over the n elements of the signal. Each Buffer<T> is a plain T* here.
template <typename T>
void applyFilter(Filter<T> kernel, const Signal<T>& signal, int n);
#else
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
#endif

/// Returns the fewest calls after which the compile has paid for itself, or -1 if it never does.
long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds);

#ifdef __CUDACC__
#include "cuda_checks.h"
#else
#include "checks.h"
#endif
