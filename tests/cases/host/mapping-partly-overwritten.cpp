// The host maps for reading and writing, but its output does not depend on what it is shown.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const auto middle = resources.allocate<float>(args.n + 1);
    launch(resources, queue, args.in, middle, args.n);
    auto* view = static_cast<float*>(
        queue.enqueueMapBuffer(middle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, middle.bytes()));
    view[args.n] = 1;
    queue.enqueueUnmapMemObject(middle, view);

    const cl::Program program(resources.context(),
                              "kernel void scale(global float* from, global float* to) {"
                              "    const int i = get_global_id(0);"
                              "    to[i] = from[i] * from[get_global_size(0)]; }",
                              true);
    cl::Kernel scale(program, "scale");
    scale.setArg(0, middle);
    scale.setArg(1, args.out);
    queue.enqueueNDRangeKernel(scale, cl::NullRange, args.n);
}
