#pragma once

#include <gpulab/exercise.h>

struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> in = named("in");
    gpulab::HostArray<float> out = named("out");
};

#ifdef __CUDACC__
/// Runs `smooth` over all of `in`. Both arrays hold n floats, in the host's pinned memory.
void smoothOnDevice(const float* in, float* out, int n);

inline void solve(const Args& args) {
    smoothOnDevice(args.in.data(), args.out.data(), static_cast<int>(args.in.size()));
}
#else
/// Runs `smooth` over all of `in`. Both arrays have one length, and are the host's.
void smoothOnDevice(gpulab::Resources& resources, std::span<const float> in, std::span<float> out);

inline void solve(gpulab::Resources& resources, const Args& args) {
    smoothOnDevice(resources, args.in, args.out);
}
#endif
