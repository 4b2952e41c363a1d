// Picks a kernel by the type of the device. Either way, a second launch adds up the partial sums.
#include "args.h"

#include <algorithm>

constexpr int groupSize = 256; // GROUP in kernel.cl.

static int divideUp(int size, int parts) {
    return (size + parts - 1) / parts;
}

// Adds the first n floats of `in` into one float of `sums` for each chunk.
static void reduceOnCpu(gpulab::Resources& resources, const cl::Buffer& in, const cl::Buffer& sums,
                        int n, int chunk) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "reduceChunks");
    kernel.setArg(0, in);
    kernel.setArg(1, sums);
    kernel.setArg(2, n);
    kernel.setArg(3, chunk);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(divideUp(n, chunk)),
                                           cl::NDRange(1));
}

// Adds the first n floats of `in` into one float of `sums` for each group.
static void reduceOnGpu(gpulab::Resources& resources, const cl::Buffer& in, const cl::Buffer& sums,
                        int n, int groups) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "reduce");
    kernel.setArg(0, in);
    kernel.setArg(1, sums);
    kernel.setArg(2, n);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Device& device = resources.device();
    if (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) {
        // Several chunks for each core, should one core lag.
        const int cores = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
        const int chunk = jc::closestMultiple(divideUp(args.n, 16 * cores), 64);
        const int chunks = divideUp(args.n, chunk);
        const gpulab::Buffer<float> partial = resources.allocate<float>(chunks);
        reduceOnCpu(resources, args.in, partial, args.n, chunk);
        reduceOnCpu(resources, partial, args.sum, chunks, chunks);
    } else {
        const int groups = std::min(divideUp(args.n, 4 * groupSize), 1024);
        const gpulab::Buffer<float> partial = resources.allocate<float>(groups);
        reduceOnGpu(resources, args.in, partial, args.n, groups);
        reduceOnGpu(resources, partial, args.sum, groups, 1);
    }
}
