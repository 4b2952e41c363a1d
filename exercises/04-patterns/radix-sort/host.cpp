// The host side is complete. Read it, then fill in kernel.cl.
#include "args.h"

#include <utility>

// These must agree with kernel.cl.
constexpr int digitBits = 4;
constexpr int groupSize = 64;
constexpr int tile = 512;

using Array = gpulab::Buffer<cl_uint>;

// Sets the kernel's arguments in order, and enqueues that many groups.
static void launch(gpulab::Resources& resources, cl::Kernel kernel, int groups,
                   const auto&... arguments) {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

// Enqueues the exclusive scan of `in`, and returns the array that will hold it.
static Array scan(gpulab::Resources& resources, const Array& in) {
    const int n = static_cast<int>(in.size());
    const int groups = jc::closestMultiple(n, groupSize) / groupSize;
    Array sums = resources.allocate<cl_uint>(n);
    Array next = resources.allocate<cl_uint>(n);
    launch(resources, resources.kernel("scan.cl", "shiftUp"), groups, in, sums, n);
    for (int step = 1; step < n; step *= 2) {
        launch(resources, resources.kernel("scan.cl", "scanStep"), groups, sums, next, n, step);
        std::swap(sums, next);
    }
    return sums;
}

void solve(gpulab::Resources& resources, const Args& args) {
    const int n = args.n;
    const int groups = jc::closestMultiple(n, tile) / tile;
    const Array counts = resources.allocate<cl_uint>((1 << digitBits) * groups);
    const Array spareKeys = resources.allocate<cl_uint>(n);
    const Array spareValues = resources.allocate<cl_uint>(n);

    cl::Buffer keys = args.keys;
    cl::Buffer values = args.values;
    const int passes = (32 + digitBits - 1) / digitBits;
    for (int pass = 0; pass < passes; ++pass) {
        // The passes write to the spare arrays and the outputs in turn, and the last to the
        // outputs.
        const bool toOutputs = (passes - pass) % 2 == 1;
        const Array& nextKeys = toOutputs ? args.sortedKeys : spareKeys;
        const Array& nextValues = toOutputs ? args.sortedValues : spareValues;
        const int shift = pass * digitBits;

        launch(resources, resources.kernel("kernel.cl", "countDigits"), groups, keys, counts, n,
               shift);
        const Array starts = scan(resources, counts);
        launch(resources, resources.kernel("kernel.cl", "scatter"), groups, keys, values, starts,
               nextKeys, nextValues, n, shift);
        keys = nextKeys;
        values = nextValues;
    }
}
