// A GPU limits each dimension of a group, not only their product.
// says: in dimension 2 is 128, but at most 64 fit
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Program program(resources.context(), "kernel void idle() {}", true);
    const cl::NDRange deep(1, 1, 128);
    queue.enqueueNDRangeKernel({program, "idle"}, cl::NullRange, deep, deep); // expect: bad-launch
    launch(resources, queue, args.in, args.out, args.n);
}
