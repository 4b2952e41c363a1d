// This pipeline uses the raw API, and has four faults that the compiler cannot see.
#include "args.h"

// TODO: rewrite it with KernelRef, launchKernel and resources.allocate (about 25 lines).
void pipeline(gpulab::Resources& resources, const Args& args) {
    const int group = 128;
    const std::size_t half = (args.n + 1) / 2;
    const cl::Buffer loud(resources.context(), CL_MEM_READ_WRITE, args.x.bytes());
    const cl::Buffer soft(resources.context(), CL_MEM_READ_WRITE, args.x.bytes());
    const cl::Buffer halved(resources.context(), CL_MEM_READ_WRITE, half);
    const auto run = [&](const cl::Kernel& kernel, std::size_t count) {
        resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange,
                                               jc::closestMultiple(count, group), group);
    };

    cl::Kernel amplify = resources.kernel("kernel.cl", "amplify");
    amplify.setArg(0, args.x);
    amplify.setArg(1, loud);
    amplify.setArg(2, args.n);
    amplify.setArg(3, args.gain);
    run(amplify, args.n);

    cl::Kernel smooth = resources.kernel("kernel.cl", "smooth");
    smooth.setArg(0, loud);
    smooth.setArg(1, soft);
    smooth.setArg(2, args.n);
    smooth.setArg(3, cl::Local(group + 2));
    run(smooth, args.n);

    cl::Kernel halve = resources.kernel("kernel.cl", "halve");
    halve.setArg(0, soft);
    halve.setArg(1, halved);
    halve.setArg(2, args.n);
    run(halve, half);

    amplify.setArg(0, halved);
    amplify.setArg(1, args.y);
    amplify.setArg(2, args.gain);
    amplify.setArg(3, half);
    run(amplify, half);
}

std::size_t predictPeakBytes(gpulab::Resources& resources, const Args& args) {
    // TODO: find out with a dry run (3 lines).
    return 0;
}
