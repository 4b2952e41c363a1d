#include "args.h"

#include <algorithm>

int residentGroups(int groupSize, int registers, int localBytes) {
    // TODO: apply the four limits of the lab sheet (about 8 lines).
    return 0;
}

void launch(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "fillTanks");
    kernel.setArg(0, args.flow);
    kernel.setArg(1, args.level);
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    // One work-item for each row.
    const int groupSize = 32; // GROUP_SIZE in kernel.cl.
    const cl::NDRange global(jc::closestMultiple(args.rows, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
