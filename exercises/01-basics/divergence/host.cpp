// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "cool");
    kernel.setArg(0, args.before);
    kernel.setArg(1, args.after);
    kernel.setArg(2, args.n);
    kernel.setArg(3, args.steps);

    const int groupSize = 192; // GROUP_SIZE in kernel.cl.
    const cl::NDRange global(jc::closestMultiple(args.n, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
