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

    // These are handles, so swapping them moves no data. The queue keeps the steps in order.
    gpulab::Buffer<float> from = args.grid;
    gpulab::Buffer<float> to = args.result;
    for (int step = 0; step < args.steps; ++step) {
        kernel.setArg(0, from);
        kernel.setArg(1, to);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
        std::swap(from, to);
    }
    // An even number of steps ends where it began.
    if (args.steps % 2 == 0) {
        queue.enqueueCopyBuffer(args.grid, args.result, 0, 0, args.result.bytes());
    }
}
