// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    // A whole search would keep one array of levels. The judge keeps inputs and outputs apart.
    const cl::CommandQueue& queue = resources.queue();
    queue.enqueueCopyBuffer(args.oldLevels, args.levels, 0, 0, args.levels.bytes());
    queue.enqueueFillBuffer(args.nextSize, cl_int{0}, 0, sizeof(cl_int));

    cl::Kernel kernel = resources.kernel("kernel.cl", "expand");
    kernel.setArg(0, args.edgeStart);
    kernel.setArg(1, args.targets);
    kernel.setArg(2, args.frontier);
    kernel.setArg(3, args.frontierSize);
    kernel.setArg(4, args.level);
    kernel.setArg(5, args.levels);
    kernel.setArg(6, args.next);
    kernel.setArg(7, args.nextSize);

    // Each vertex of the frontier gets 16 neighbouring work-items. kernel.cl has the same numbers.
    const int lanes = 16;
    const int groupSize = 256;
    const cl::NDRange global(jc::closestMultiple(args.frontierSize * lanes, groupSize));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
