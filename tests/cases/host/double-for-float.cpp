// A literal without its f.
// stage: correctness
// says: has 4 bytes, but the host passed 8
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Program program(resources.context(), "kernel void f(float scale) {}", true);
    cl::Kernel kernel(program, "f");
    kernel.setArg(0, 0.5 * args.n); // expect: bad-launch
}
