// A non-blocking map returns its pointer at once, and its data later.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const std::size_t bytes = args.in.bytes();
    void* view = queue.enqueueMapBuffer(args.in, 0, CL_MAP_READ, 0, bytes); // expect: missing-wait
    const std::vector<float> early(static_cast<float*>(view), static_cast<float*>(view) + args.n);
    queue.enqueueUnmapMemObject(args.in, view);
    queue.enqueueWriteBuffer(args.out, CL_TRUE, 0, bytes, early.data());
}
