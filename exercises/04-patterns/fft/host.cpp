// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "fft");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);

    // A group for each signal, and a work-item for each butterfly of a stage.
    const std::size_t groupSize = 256; // HALF in kernel.cl.
    const cl::NDRange global(args.batch * groupSize);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
