// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "matvec");
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.x);
    kernel.setArg(2, args.y);
    kernel.setArg(3, args.rows);
    kernel.setArg(4, args.cols);

    // Exactly one group for each row.
    const std::size_t groupSize = 128; // GROUP in kernel.cl.
    const cl::NDRange global(args.rows * groupSize);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
