// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "findWinners");
    kernel.setArg(0, args.scores);
    kernel.setArg(1, args.best);
    kernel.setArg(2, args.winner);
    kernel.setArg(3, args.rows);
    kernel.setArg(4, args.cols);

    // One sub-group for each row, if a sub-group is as wide as the engine's.
    const int lanes = 32;
    const int groupSize = 128;
    const cl::NDRange global(jc::closestMultiple(args.rows * lanes, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
