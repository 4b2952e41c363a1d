// The host asks once whether the kernel is done, and goes on whatever the answer.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const auto middle = resources.allocate<float>(args.n);
    const cl::CommandQueue other(resources.context(), resources.device());
    const cl::Event first = launch(resources, resources.queue(), args.in, middle, args.n);
    resources.queue().flush();
    std::cout << first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() << '\n';
    other.enqueueCopyBuffer(middle, args.out, 0, 0, args.out.bytes()); // expect: missing-wait
}
