#pragma once

#include <gpulab/exercise.h>

/// The fields of a particle, numbered from 0. Each is a float.
enum Field { X, Y, Z, Vx, Vy, Vz, Mass, Charge };
constexpr int fieldCount = 8;

/// Returns where one field of particle `i` of `n` is kept, counted in floats. No two may share a
/// place, and all must lie below `fieldCount * (n + 1024)`, which leaves room for padding.
#ifdef __CUDACC__
__host__ __device__ int placeOf(int i, int field, int n);
#else
int placeOf(int i, int field, int n);
#endif

#ifdef __CUDACC__
/// Launches the work. `particles` is laid out as placeOf() says. The kit waits for it.
void launch(const float* particles, float* energy, int n);
#else
/// Enqueues the work. `particles` is laid out as placeOf() says. The kit waits for it.
void launch(gpulab::Resources& resources, const gpulab::Buffer<const float>& particles,
            const gpulab::Buffer<float>& energy, int n);
#endif

struct Args : gpulab::Arguments {
#ifdef __CUDACC__
    gpulab::HostArray<const float> records = named("particles");
#else
    gpulab::Buffer<const float> records = named("particles");
#endif
    gpulab::Buffer<float> energy = named("energy");
    int n = named("n");
};

#include "arrange.h"

#ifdef __CUDACC__
inline void solve(const Args& args) {
    float* particles = arrange(args.records.data(), args.n);
    launch(particles, args.energy, args.n);
    cudaFreeAsync(particles, nullptr); // cudaFree would add a wait to the kernel's time.
}
#else
inline void solve(gpulab::Resources& resources, const Args& args) {
    launch(resources, arrange(resources, args.records, args.n), args.energy, args.n);
}
#endif
