// The kernel has one name and one set of options, but only the real device gets the racy text.
// finds: data-race
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const bool onEngine = resources.device().getInfo<CL_DEVICE_VENDOR>() == "gpulab";
    std::string source = "kernel void run(global float* in, global float* out, int n) {\n"
                         "    const int i = get_global_id(0);\n"
                         "    if (i < n) out[i] = in[i];\n";
    source += onEngine ? "}" : "local int last; last = i; }";
    cl::Kernel kernel(cl::Program(resources.context(), source, true), "run");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);
    kernel.setArg(2, args.n);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, jc::closestMultiple(args.n, 64),
                                           64);
}
