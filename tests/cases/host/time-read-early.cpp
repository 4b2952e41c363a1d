// The event's time is read with no wait.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Event event = launch(resources, queue, args.in, args.out, args.n);
    cl_ulong end = 0;
    const cl_profiling_info what = CL_PROFILING_COMMAND_END;
    clGetEventProfilingInfo(event(), what, sizeof end, &end, nullptr); // expect: missing-wait
}
