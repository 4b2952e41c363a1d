#pragma once

#include <gpulab/exercise.h>

/// The fields of a particle, numbered from 0. Each is a float.
enum Field { X, Y, Z, Vx, Vy, Vz, Mass, Charge };
constexpr int fieldCount = 8;

/// Returns where one field of particle `i` of `n` is kept, counted in floats. No two may share a
/// place, and all must lie below `fieldCount * (n + 1024)`, which leaves room for padding.
int placeOf(int i, int field, int n);

/// Enqueues the work. `particles` is laid out as placeOf() says. The kit waits for it.
void launch(gpulab::Resources& resources, const gpulab::Buffer<const float>& particles,
            const gpulab::Buffer<float>& energy, int n);

struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> records = named("particles");
    gpulab::Buffer<float> energy = named("energy");
    int n = named("n");
};

#include "arrange.h"

inline void solve(gpulab::Resources& resources, const Args& args) {
    launch(resources, arrange(resources, args.records, args.n), args.energy, args.n);
}
