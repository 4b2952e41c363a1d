#include "args.h"

#include <algorithm>

// How many units it takes to hold an amount.
static int unitsFor(int amount, int unit) {
    return (amount + unit - 1) / unit;
}

int residentGroups(int groupSize, int registers, int localBytes) {
    const int warps = unitsFor(groupSize, 32);
    const int warpsInFile = 16384 / (256 * unitsFor(32 * registers, 256));
    int groups = std::min({16, 32 / warps, 4 * warpsInFile / warps});
    if (localBytes > 0) {
        groups = std::min(groups, 65536 / (256 * unitsFor(localBytes, 256)));
    }
    return groups;
}

void launch(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "fillTanks");
    kernel.setArg(0, args.flow);
    kernel.setArg(1, args.level);
    kernel.setArg(2, args.rows);
    kernel.setArg(3, args.cols);

    // One work-item for each row.
    const int groupSize = 128; // GROUP_SIZE in kernel.cl.
    const cl::NDRange global(jc::closestMultiple(args.rows, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
