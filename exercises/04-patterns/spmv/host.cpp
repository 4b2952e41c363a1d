// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "spmv");
    kernel.setArg(0, args.rowStart);
    kernel.setArg(1, args.columns);
    kernel.setArg(2, args.values);
    kernel.setArg(3, args.x);
    kernel.setArg(4, args.y);
    kernel.setArg(5, args.rows);

    // Dimension 0 runs along a row, and dimension 1 picks the row. kernel.cl has the same numbers.
    const int lanes = 16;
    const int groupRows = 8;
    const cl::NDRange global(lanes, jc::closestMultiple(args.rows, groupRows));
    const cl::NDRange local(lanes, groupRows);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
}
