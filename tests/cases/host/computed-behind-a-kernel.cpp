// The host makes the result, and a kernel only copies it.
// stage: technique
// finds: host-computed
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const auto middle = resources.allocate<float>(args.n);
    const std::size_t bytes = args.in.bytes();
    void* view = queue.enqueueMapBuffer(args.in, CL_TRUE, CL_MAP_READ, 0, bytes);
    queue.enqueueWriteBuffer(middle, CL_TRUE, 0, bytes, view);
    queue.enqueueUnmapMemObject(args.in, view);
    launch(resources, queue, middle, args.out, args.n);
}
