// The problem's arrays take rectangular copies, guard zones or not.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const auto middle = resources.allocate<float>(args.n);
    const cl::array<cl::size_type, 3> origin{0, 0, 0};
    const cl::array<cl::size_type, 3> column{sizeof(float), args.in.size(), 1};
    float first = 0;
    queue.enqueueReadBufferRect(args.in, CL_TRUE, origin, origin, {4, 1, 1}, 0, 0, 0, 0, &first);
    queue.enqueueCopyBufferRect(args.in, args.out, origin, origin, column, 0, 0, 0, 0);
    launch(resources, queue, args.out, middle, args.n);
    queue.enqueueCopyBufferRect(middle, args.out, origin, origin, column, 0, 0, 0, 0);
}
