#include "args.h"

// TODO: predict these for a device of 1030 GFLOP/s and 115 GB/s (2 numbers).
const double predictedRidge = 0;
const int predictedRounds = 0;

double attainableGflops(int rounds, double peakGflops, double bandwidthGBs) {
    // TODO: the roof's height at this kernel's intensity (2 lines).
    return 0;
}

void enqueueSweep(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "sweep");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);
    kernel.setArg(2, args.a);
    kernel.setArg(3, args.b);
    kernel.setArg(4, args.vectors);
    kernel.setArg(5, args.rounds);

    const int perItem = 8; // As CHAINS in kernel.cl.
    const int group = 64;
    const int items = jc::closestMultiple(args.vectors, perItem * group) / perItem;
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, items, group);
}
