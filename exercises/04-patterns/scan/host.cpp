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

    // TODO: if there are several tiles, scan their totals and launch addOffsets (about 10 lines).
}

void solve(gpulab::Resources& resources, const Args& args) {
    scan(resources, args.in, args.out, args.n);
}
