// Fill in kernel.cl, and the size of the launch below.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "blur");
    kernel.setArg(0, args.image);
    kernel.setArg(1, args.out);
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    const int groupCols = 16;
    const int groupRows = 16;
    const cl::NDRange group(groupCols, groupRows);
    // TODO: this is a single group. Launch enough work-items to cover the image (2 lines).
    const cl::NDRange global(groupCols, groupRows);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, group);
}
