#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    // TODO: set args.counts to zero (1 line).

    cl::Kernel kernel = resources.kernel("kernel.cl", "histogram");
    kernel.setArg(0, args.values);
    kernel.setArg(1, args.counts);
    kernel.setArg(2, args.n);

    // A group of 256 work-items for each 4096 values.
    const int groupSize = 256;
    const int valuesPerGroup = 4096;
    const int groups = jc::closestMultiple(args.n, valuesPerGroup) / valuesPerGroup;
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}
