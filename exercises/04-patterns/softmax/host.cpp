// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "softmax");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);
    kernel.setArg(2, args.cols);

    // Exactly one group for each row.
    const std::size_t groupSize = 256; // GROUP in kernel.cl.
    const cl::NDRange global(args.rows * groupSize);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
