// A float3 is as large as a float4.
// stage: correctness
// says: has 16 bytes, but the host passed 12
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Program program(resources.context(), "kernel void f(float3 v) {}", true);
    cl::Kernel kernel(program, "f");
    const std::array<float, 3> three{1, 2, 1.0F * args.n};
    kernel.setArg(0, three); // expect: bad-launch
}
