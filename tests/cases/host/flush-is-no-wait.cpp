#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    static float first = 0;
    const cl::CommandQueue queue(resources.context(), resources.device());
    launch(resources, queue, args.in, args.out, args.n);
    queue.enqueueReadBuffer(args.out, CL_FALSE, 0, sizeof first, &first); // expect: missing-wait
    queue.flush();
}
