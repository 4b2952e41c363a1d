// The event orders the queues, but a driver may never start the first.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const auto middle = resources.allocate<float>(args.n);
    const cl::CommandQueue other(resources.context(), resources.device());
    const std::vector first{launch(resources, resources.queue(), args.in, middle, args.n)};
    other.enqueueCopyBuffer(middle, args.out, 0, 0, args.out.bytes(), &first); // warn: missing-wait
    other.finish();
}
