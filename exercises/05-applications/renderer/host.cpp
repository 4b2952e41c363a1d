// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "render");
    kernel.setArg(0, args.circles);
    kernel.setArg(1, args.colors);
    kernel.setArg(2, args.image);
    kernel.setArg(3, args.rows);
    kernel.setArg(4, args.cols);
    kernel.setArg(5, args.n);

    // One work-item for each pixel, with dimension 0 along a row.
    const int tile = 16; // TILE in kernel.cl.
    const cl::NDRange global(jc::closestMultiple(args.cols, tile),
                             jc::closestMultiple(args.rows, tile));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(tile, tile));
}
