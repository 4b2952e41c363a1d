// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "attention");
    kernel.setArg(0, args.q);
    kernel.setArg(1, args.k);
    kernel.setArg(2, args.v);
    kernel.setArg(3, args.out);
    kernel.setArg(4, args.queries);
    kernel.setArg(5, args.keys);

    // A work-item for each query. A group is as large as GROUP in kernel.cl.
    const int group = 64;
    const cl::NDRange global(jc::closestMultiple(args.queries, group));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(group));
}
