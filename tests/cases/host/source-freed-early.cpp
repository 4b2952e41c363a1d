// A non-blocking write outlives its vector.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const std::vector<float> zeros(args.n);
    const std::size_t bytes = args.out.bytes();
    queue.enqueueWriteBuffer(args.out, CL_FALSE, 0, bytes, zeros.data()); // expect: missing-wait
    launch(resources, queue, args.in, args.out, args.n);
}
