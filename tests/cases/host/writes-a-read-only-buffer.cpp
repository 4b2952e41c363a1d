// The flags promise what the kernel does not keep.
// finds: api-misuse
// says: CL_MEM_READ_ONLY
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const cl::Buffer middle(resources.context(), CL_MEM_READ_ONLY, args.out.bytes());
    launch(resources, queue, args.in, middle, args.n);
    launch(resources, queue, middle, args.out, args.n);
}
