// 128 bytes are enough for PoCL, and too few for a GPU.
// says: starts at byte 128
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Buffer whole = resources.allocate<float>(args.n + 32);
    const cl_buffer_region region{128, args.in.bytes()};
    const cl_buffer_create_type type = CL_BUFFER_CREATE_TYPE_REGION;
    const cl::Buffer part = whole.createSubBuffer(0, type, &region); // expect: api-misuse
    launch(resources, resources.queue(), args.in, part, args.n);
    launch(resources, resources.queue(), part, args.out, args.n);
}
