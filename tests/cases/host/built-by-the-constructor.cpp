// Left to themselves the bindings ask for OpenCL C 2.0 here, which many drivers refuse.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Program program(resources.context(), "kernel void f() {}", true);
    if (program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(resources.device()).find("CL2.0") ==
        std::string::npos) {
        launch(resources, resources.queue(), args.in, args.out, args.n);
    }
}
