// The size of a buffer counts bytes.
// stage: correctness
// says: not elements
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Buffer middle(resources.context(), CL_MEM_READ_WRITE, args.n);
    queue.enqueueCopyBuffer(args.in, middle, 0, 0, args.in.bytes()); // expect: api-misuse
    launch(resources, queue, middle, args.out, args.n);
}
