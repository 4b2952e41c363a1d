#pragma once

#include <gpulab/exercise.h>

struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> x = named("x");
    gpulab::HostArray<const float> y = named("y");
    gpulab::HostArray<float> z = named("z");
    float a = named("a");
};

#ifdef __CUDACC__
/// z = a * x + y, computed on the GPU. The three arrays hold n floats each, and are the host's.
void saxpy(float a, const float* x, const float* y, float* z, int n);

inline void solve(const Args& args) {
    saxpy(args.a, args.x.data(), args.y.data(), args.z.data(), static_cast<int>(args.z.size()));
}
#else
/// z = a * x + y, computed on `device`. The three arrays have one length, and are the host's.
void saxpy(const cl::Device& device, float a, std::span<const float> x, std::span<const float> y,
           std::span<float> z);

inline void solve(gpulab::Resources& resources, const Args& args) {
    saxpy(resources.device(), args.a, args.x, args.y, args.z);
}
#endif
