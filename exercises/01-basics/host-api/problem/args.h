#pragma once

#include <gpulab/exercise.h>

/// z = a * x + y, computed on `device`. The three arrays have one length, and are the host's.
void saxpy(const cl::Device& device, float a, std::span<const float> x, std::span<const float> y,
           std::span<float> z);

struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> x = named("x");
    gpulab::HostArray<const float> y = named("y");
    gpulab::HostArray<float> z = named("z");
    float a = named("a");
};

inline void solve(gpulab::Resources& resources, const Args& args) {
    saxpy(resources.device(), args.a, args.x, args.y, args.z);
}
