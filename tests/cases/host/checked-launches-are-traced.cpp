// This host code makes no launch call of its own: the library does.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    using Out = gpulab::Buffer<float>;
    const gpulab::KernelRef<void(gpulab::Buffer<const float>, Out, Out, int)> run(
        resources, "kernel.cl", "run");
    const cl::CommandQueue other(resources.context(), resources.device());
    const gpulab::Dim3 grid = gpulab::groupsCovering(args.n, 64);
    launchKernel(resources, grid, 64, run, args.in, args.out, Out(), args.n);
    launchKernel(other, grid, 64, run, args.in, args.out, Out(), args.n); // expect: missing-wait
}
