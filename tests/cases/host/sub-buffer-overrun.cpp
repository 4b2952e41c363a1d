// The overrun stays inside the parent buffer.
// finds: out-of-bounds
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    cl::Buffer whole = resources.allocate<float>(args.n + 64);
    const cl_buffer_region region{0, sizeof(float)};
    const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    launch(resources, queue, args.in, part, args.n);
    launch(resources, queue, args.in, args.out, args.n);
}
