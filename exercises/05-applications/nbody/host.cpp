// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "nbody");
    kernel.setArg(0, args.bodies);
    kernel.setArg(1, args.accelerations);
    kernel.setArg(2, args.n);
    kernel.setArg(3, args.softening);

    // A work-item for each body. A group is as large as TILE in kernel.cl.
    const int group = 64;
    const cl::NDRange global(jc::closestMultiple(args.n, group));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(group));
}
