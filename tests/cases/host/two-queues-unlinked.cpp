// The second queue does not wait for the first.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const auto middle = resources.allocate<float>(args.n);
    const cl::CommandQueue other(resources.context(), resources.device());
    launch(resources, queue, args.in, middle, args.n);
    other.enqueueCopyBuffer(middle, args.out, 0, 0, args.out.bytes()); // expect: missing-wait
}
