// One image is bound to a parameter that reads and to one that writes.
// says: as `before`, and to write, as `after`
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Program program(resources.context(),
                              "kernel void twice(read_only image1d_t before,"
                              "                  write_only image1d_t after) {"
                              "    write_imagef(after, 0, 2 * read_imagef(before, 0)); }",
                              true);
    float pixel = 1;
    const cl::Image1D image(resources.context(), CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, 1, &pixel);
    cl::Kernel twice(program, "twice");
    twice.setArg(0, image);
    twice.setArg(1, image);
    queue.enqueueNDRangeKernel(twice, cl::NullRange, 1); // expect: api-misuse
    launch(resources, queue, args.in, args.out, args.n);
}
