// The C API's status is ignored, so the wrong result is traced to the call.
// stage: correctness
// says: argument 1, `out`, was never set
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Kernel kernel = resources.kernel("kernel.cl", "run");
    cl_mem in = args.in();
    clSetKernelArg(kernel(), 0, sizeof(cl_mem), &in);
    const std::size_t size = args.n;
    clEnqueueNDRangeKernel( // expect: bad-launch
        queue(), kernel(), 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
}
