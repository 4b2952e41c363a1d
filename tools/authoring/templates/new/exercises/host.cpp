#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    using gpulab::Buffer;
    const gpulab::KernelRef<void(Buffer<const float>, Buffer<float>, int)> square(
        resources, "kernel.cl", "square");
    const int groupSize = 256;
    gpulab::launchKernel(resources, gpulab::groupsCovering(args.n, groupSize), groupSize, square,
                         args.in, args.out, args.n);
}
