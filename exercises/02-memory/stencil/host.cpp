#include "args.h"

#include <utility>

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "jacobiStep");
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    // One work-item for each cell, with dimension 0 along the columns.
    const cl::NDRange global(jc::closestMultiple(args.cols, 32), jc::closestMultiple(args.rows, 8));
    const cl::NDRange local(32, 8);
    const cl::CommandQueue& queue = resources.queue();

    // TODO: this is one step. Make args.steps of them, and end in args.result (about 11 lines).
    kernel.setArg(0, args.grid);
    kernel.setArg(1, args.result);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
}
