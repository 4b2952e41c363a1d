// An event orders the queues, and each read and time is waited for.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const auto middle = resources.allocate<float>(args.n);
    const cl::CommandQueue other(resources.context(), resources.device());
    const cl::Event first = launch(resources, queue, args.in, middle, args.n);
    const cl::Event second = launch(resources, other, middle, args.out, args.n, {first});
    queue.flush();
    float value = 0;
    other.enqueueReadBuffer(args.out, CL_FALSE, 0, sizeof value, &value);
    other.finish();
    std::cout << value << ' ' << first.getProfilingInfo<CL_PROFILING_COMMAND_END>() << ' '
              << second.getProfilingInfo<CL_PROFILING_COMMAND_END>() << '\n';
}
