// Shares out the entries instead of the rows.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "spmv");
    kernel.setArg(0, args.rowStart);
    kernel.setArg(1, args.columns);
    kernel.setArg(2, args.values);
    kernel.setArg(3, args.x);
    kernel.setArg(4, args.y);
    kernel.setArg(5, args.rows);
    kernel.setArg(6, args.entries);

    const int group = 128;
    const cl::NDRange global(jc::closestMultiple(args.entries, group));
    resources.queue().enqueueFillBuffer(args.y, 0.0F, 0, args.y.bytes());
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(group));
}
