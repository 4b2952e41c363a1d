// A kernel does not keep its arguments alive. A real driver would crash on this launch.
// stage: correctness
// says: `float* scratch`, is a buffer that the host has released
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "run");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);
    kernel.setArg(2, cl::Buffer(resources.context(), CL_MEM_READ_WRITE, 64));
    kernel.setArg(3, args.n);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, args.n); // expect: api-misuse
}
