// OpenCL C aligns the int2 to 8 bytes, and the host aligns its array to 4.
// says: has 16 bytes in the kernel, but 12 on the host
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Program program(resources.context(),
                              "typedef struct { int n; int2 range; } Job;"
                              "kernel void idle(Job job) {}",
                              true);
    struct Job {
        int n;
        int range[2];
    };
    cl::Kernel(program, "idle").setArg(0, Job{args.n, {}}); // expect: bad-launch
    launch(resources, resources.queue(), args.in, args.out, args.n);
}
