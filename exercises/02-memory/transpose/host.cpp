// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "transpose");
    kernel.setArg(0, args.in);
    kernel.setArg(1, args.out);
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    // A 32x8 group for each 32x32 tile of `in`. Dimension 0 runs along its columns.
    const int tile = 32;
    const int groupRows = 8;
    const cl::NDRange global(jc::closestMultiple(args.cols, tile),
                             jc::closestMultiple(args.rows, tile) / tile * groupRows);
    const cl::NDRange local(tile, groupRows);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
}
