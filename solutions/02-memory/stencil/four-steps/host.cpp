#include "args.h"

#include <algorithm>
#include <utility>

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "jacobiSteps");
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    // A group for each tile. These three numbers are those of kernel.cl.
    const int tile = 32;
    const int halo = 4;
    const int group = 256;
    const cl::NDRange global(jc::closestMultiple(args.cols, tile) / tile * group,
                             jc::closestMultiple(args.rows, tile) / tile);
    const cl::CommandQueue& queue = resources.queue();

    gpulab::Buffer<float> from = args.grid;
    gpulab::Buffer<float> to = args.result;
    int launches = 0;
    for (int done = 0; done < args.steps; done += halo, ++launches) {
        kernel.setArg(0, from);
        kernel.setArg(1, to);
        kernel.setArg(4, std::min(halo, args.steps - done));
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(group, 1));
        std::swap(from, to);
    }
    if (launches % 2 == 0) {
        queue.enqueueCopyBuffer(args.grid, args.result, 0, 0, args.result.bytes());
    }
}
