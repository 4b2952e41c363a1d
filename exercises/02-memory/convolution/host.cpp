// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "convolve");
    kernel.setArg(0, args.image);
    kernel.setArg(1, args.filter);
    kernel.setArg(2, args.out);
    kernel.setArg(3, args.rows);
    kernel.setArg(4, args.cols);

    // One work-item for each pixel, with dimension 0 along the columns. The group's shape must be
    // that of the tile in kernel.cl.
    const int tileCols = 32;
    const int tileRows = 8;
    const cl::NDRange global(jc::closestMultiple(args.cols, tileCols),
                             jc::closestMultiple(args.rows, tileRows));
    const cl::NDRange local(tileCols, tileRows);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
}
