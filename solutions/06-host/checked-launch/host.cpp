#include "args.h"

using In = gpulab::Buffer<const float>;
using Out = gpulab::Buffer<float>;

void pipeline(gpulab::Resources& resources, const Args& args) {
    const gpulab::KernelRef<void(In, Out, float, int)> amplify(resources, "kernel.cl", "amplify");
    const gpulab::KernelRef<void(In, Out, int, gpulab::Local<float>)> smooth(resources, "kernel.cl",
                                                                             "smooth");
    const gpulab::KernelRef<void(In, Out, int)> halve(resources, "kernel.cl", "halve");
    const int group = 128;
    const std::size_t half = args.y.size();
    const gpulab::Dim3 forAll = gpulab::groupsCovering(args.n, group);
    const gpulab::Dim3 forHalf = gpulab::groupsCovering(half, group);

    const Out soft = resources.allocate<float>(args.n);
    {
        // The queue runs in order, so this may go back to the pool once its last user is enqueued.
        const Out loud = resources.allocate<float>(args.n);
        launchKernel(resources, forAll, group, amplify, args.x, loud, args.gain, args.n);
        const std::size_t tileBytes = (group + 2) * sizeof(float);
        launchKernel({resources, tileBytes}, forAll, group, smooth, loud, soft, args.n);
    }
    const Out halved = resources.allocate<float>(half);
    launchKernel(resources, forHalf, group, halve, soft, halved, args.n);
    launchKernel(resources, forHalf, group, amplify, halved, args.y, args.gain, half);
}

std::size_t predictPeakBytes(gpulab::Resources& resources, const Args& args) {
    gpulab::Resources dry = resources.dryRun();
    pipeline(dry, args);
    return dry.peakBytes();
}
