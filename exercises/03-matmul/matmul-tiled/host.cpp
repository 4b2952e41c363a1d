// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "matmul");
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.b);
    kernel.setArg(2, args.c);
    kernel.setArg(3, args.m);
    kernel.setArg(4, args.n);
    kernel.setArg(5, args.k);

    // A work-item for each element of c. Dimension 0 runs along its columns.
    const int side = 16;
    const cl::NDRange global(jc::closestMultiple(args.n, side), jc::closestMultiple(args.m, side));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(side, side));
}
