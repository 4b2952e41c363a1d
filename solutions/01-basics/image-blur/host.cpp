// One work-item for each pixel, in groups of 16 x 16.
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
    const cl::NDRange global(jc::closestMultiple(args.cols, groupCols),
                             jc::closestMultiple(args.rows, groupRows));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, group);
}
