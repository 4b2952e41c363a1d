// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "vectorAdd");
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.b);
    kernel.setArg(2, args.c);
    kernel.setArg(3, args.n);

    // OpenCL launches whole groups only, so there may be more work-items than elements.
    const int groupSize = 256;
    const cl::NDRange global(jc::closestMultiple(args.n, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
