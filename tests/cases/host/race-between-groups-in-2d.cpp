// Groups (0,1) and (1,0) are two, though their indices add up alike.
// finds: data-race
// says: of group (0,1)
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Program program(resources.context(),
                              "kernel void clash(global float* p) {"
                              "    p[get_group_id(0) + get_group_id(1)] = get_group_id(0); }",
                              true);
    const auto cells = resources.allocate<float>(3);
    cl::Kernel clash(program, "clash");
    clash.setArg(0, cells);
    queue.enqueueNDRangeKernel(clash, cl::NullRange, {2, 2}, {1, 1});
    launch(resources, queue, args.in, args.out, args.n);
}
