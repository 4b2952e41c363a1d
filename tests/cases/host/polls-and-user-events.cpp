// Polling to the end is a wait, and a user event passes on what the host knows.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const auto middle = resources.allocate<float>(args.n);
    const cl::CommandQueue other(resources.context(), resources.device());
    cl::UserEvent gate(resources.context());
    launch(resources, other, middle, args.out, args.n, {gate});
    const cl::Event first = launch(resources, resources.queue(), args.in, middle, args.n);
    resources.queue().flush();
    while (first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    }
    gate.setStatus(CL_COMPLETE);
}
