// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    // One sub-group for each tile, if a sub-group is as wide as the engine's.
    const int tileSize = 512; // TILE in kernel.cl.
    const int lanes = 32;
    const int groupSize = 128;
    const int tiles = (args.n + tileSize - 1) / tileSize;
    const cl::NDRange global(jc::closestMultiple(tiles * lanes, groupSize));
    const cl::NDRange local(groupSize);

    const gpulab::Buffer<int> counts = resources.allocate<int>(tiles);
    cl::Kernel countKept = resources.kernel("kernel.cl", "countKept");
    countKept.setArg(0, args.in);
    countKept.setArg(1, counts);
    countKept.setArg(2, args.threshold);
    countKept.setArg(3, args.n);
    resources.queue().enqueueNDRangeKernel(countKept, cl::NullRange, global, local);

    const gpulab::Buffer<int> starts = resources.allocate<int>(tiles);
    exclusiveScan(resources, counts, starts, tiles);

    cl::Kernel moveKept = resources.kernel("kernel.cl", "moveKept");
    moveKept.setArg(0, args.in);
    moveKept.setArg(1, starts);
    moveKept.setArg(2, args.out);
    moveKept.setArg(3, args.count);
    moveKept.setArg(4, args.threshold);
    moveKept.setArg(5, args.n);
    resources.queue().enqueueNDRangeKernel(moveKept, cl::NullRange, global, local);
}
