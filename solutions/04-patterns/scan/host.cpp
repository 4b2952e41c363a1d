#include "args.h"

// These must agree with kernel.cl.
constexpr int groupSize = 128;
constexpr int tile = 1024;

// Enqueues the exclusive scan of the n elements of `in`.
static void scan(gpulab::Resources& resources, const cl::Buffer& in, const cl::Buffer& out, int n) {
    const int groups = jc::closestMultiple(n, tile) / tile;
    const cl::NDRange global(groups * groupSize);
    const cl::NDRange local(groupSize);
    const gpulab::Buffer<int> totals = resources.allocate<int>(groups);

    cl::Kernel scanTiles = resources.kernel("kernel.cl", "scanTiles");
    scanTiles.setArg(0, in);
    scanTiles.setArg(1, out);
    scanTiles.setArg(2, totals);
    scanTiles.setArg(3, n);
    resources.queue().enqueueNDRangeKernel(scanTiles, cl::NullRange, global, local);

    if (groups > 1) {
        // A tile lacks the sum of all earlier tiles, which is a scan again, and a much shorter one.
        const gpulab::Buffer<int> offsets = resources.allocate<int>(groups);
        scan(resources, totals, offsets, groups);

        cl::Kernel addOffsets = resources.kernel("kernel.cl", "addOffsets");
        addOffsets.setArg(0, out);
        addOffsets.setArg(1, offsets);
        addOffsets.setArg(2, n);
        resources.queue().enqueueNDRangeKernel(addOffsets, cl::NullRange, global, local);
    }
}

void solve(gpulab::Resources& resources, const Args& args) {
    scan(resources, args.in, args.out, args.n);
}
