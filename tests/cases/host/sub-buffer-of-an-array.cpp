// The problem's arrays can be divided, guard zones or not.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    cl::Buffer out = args.out;
    const cl_buffer_region region{0, args.out.bytes()};
    launch(resources, queue, args.in, out.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region),
           args.n);
}
