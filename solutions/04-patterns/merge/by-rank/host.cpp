#include "args.h"

constexpr int groupSize = 256;
constexpr int tile = 1024; // TILE in kernel.cl.

// Sets the kernel's arguments in order, and enqueues that many groups.
static void launch(gpulab::Resources& resources, const char* name, int groups,
                   const auto&... arguments) {
    cl::Kernel kernel = resources.kernel("kernel.cl", name);
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    const int tiles = jc::closestMultiple(args.m + args.n, tile) / tile;
    const gpulab::Buffer<int> cuts = resources.allocate<int>(tiles + 1);
    launch(resources, "findCuts", tiles / groupSize + 1, args.a, args.m, args.b, args.n, cuts,
           tiles);
    launch(resources, "place", tiles, args.a, args.m, args.b, args.n, cuts, args.merged,
           args.origins);
}
