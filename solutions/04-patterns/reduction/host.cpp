// Two launches: many groups make partial sums, and one group adds those up.
#include "args.h"

#include <algorithm>

constexpr int groupSize = 256; // GROUP in kernel.cl.

// Adds the first n floats of `in` into one float of `sums` for each group.
static void reduce(gpulab::Resources& resources, const cl::Buffer& in, const cl::Buffer& sums,
                   int n, int groups) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "reduce");
    kernel.setArg(0, in);
    kernel.setArg(1, sums);
    kernel.setArg(2, n);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    // A group for every 1024 elements, up to a number that is enough to fill a GPU.
    const int share = 4 * groupSize;
    const int groups = std::min((args.n + share - 1) / share, 1024);

    const gpulab::Buffer<float> partial = resources.allocate<float>(groups);
    reduce(resources, args.in, partial, args.n, groups);
    // The queue runs in order, so this launch sees all that the first has written.
    reduce(resources, partial, args.sum, groups, 1);
}
