// A non-blocking read is used before the wait.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    std::vector<float> data(args.n);
    const std::size_t bytes = args.in.bytes();
    queue.enqueueReadBuffer(args.in, CL_FALSE, 0, bytes, data.data()); // expect: missing-wait
    const std::vector<float> early(data.begin(), data.end());
    queue.finish();
    queue.enqueueWriteBuffer(args.out, CL_TRUE, 0, bytes, early.data());
}
