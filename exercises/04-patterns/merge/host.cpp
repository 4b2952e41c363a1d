// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "merge");
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.m);
    kernel.setArg(2, args.b);
    kernel.setArg(3, args.n);
    kernel.setArg(4, args.merged);
    kernel.setArg(5, args.origins);

    // A group for each tile of the output. kernel.cl has the same numbers.
    const int groupSize = 256;
    const int tile = groupSize * 7;
    const int groups = jc::closestMultiple(args.m + args.n, tile) / tile;
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}
