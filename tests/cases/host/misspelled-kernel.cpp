// The name differs from the kernel's.
// stage: correctness
// says: only: run
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    launch(resources, queue, args.in, args.out, args.n, {}, "Run"); // expect: bad-launch
}
