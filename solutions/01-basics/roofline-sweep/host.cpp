#include "args.h"

const double predictedRidge = 1030.0 / 115;
const int predictedRounds = 36; // An intensity of 9.

double attainableGflops(int rounds, double peakGflops, double bandwidthGBs) {
    const double intensity = 2.0 * rounds / (2 * sizeof(float));
    return std::min(peakGflops, intensity * bandwidthGBs);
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
