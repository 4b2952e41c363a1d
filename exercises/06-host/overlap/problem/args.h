#pragma once

#include <gpulab/exercise.h>

/// Runs `smooth` over all of `in`. Both arrays have one length, and are the host's.
void smoothOnDevice(gpulab::Resources& resources, std::span<const float> in, std::span<float> out);

struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> in = named("in");
    gpulab::HostArray<float> out = named("out");
};

inline void solve(gpulab::Resources& resources, const Args& args) {
    smoothOnDevice(resources, args.in, args.out);
}
