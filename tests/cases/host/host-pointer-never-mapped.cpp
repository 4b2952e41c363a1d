// A CPU works in the host's array itself, and a discrete GPU in a copy.
// says: CL_MEM_USE_HOST_PTR
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Context& context = resources.context();
    const std::size_t bytes = args.in.bytes();
    std::vector<float> own(args.n);
    const cl::Buffer wrapped(context, CL_MEM_USE_HOST_PTR, bytes, own.data()); // expect: api-misuse
    launch(resources, queue, args.in, wrapped, args.n).wait();
    queue.enqueueWriteBuffer(args.out, CL_TRUE, 0, bytes, own.data());
}
