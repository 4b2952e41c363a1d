// A crash in host code has a line.
// stage: correctness
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    launch(resources, queue, args.in, args.out, args.n);
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1; // expect: crash
}
