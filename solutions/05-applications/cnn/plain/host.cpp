// A launch for each step, with every map in global memory.
#include "args.h"

template <typename... Values>
static void launch(gpulab::Resources& resources, const char* name, int count,
                   const Values&... values) {
    const int groupSize = 64;
    cl::Kernel kernel = resources.kernel("kernel.cl", name);
    int index = 0;
    (kernel.setArg(index++, values), ...);
    const cl::NDRange global(jc::closestMultiple(count, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    const int count1 = args.batch * 16 * 16 * 8;
    const int count2 = args.batch * 8 * 8 * 16;
    const int count3 = args.batch * 10;
    const gpulab::Buffer<float> full = resources.allocate<float>(count1);
    const gpulab::Buffer<float> pooled = resources.allocate<float>(count1 / 4);
    launch(resources, "convolve", count1, args.images, args.filters1, args.biases1, full, 16, 1, 8);
    launch(resources, "pool", count1 / 4, full, pooled, 16, 8);
    launch(resources, "convolve", count2, pooled, args.filters2, args.biases2, full, 8, 8, 16);
    launch(resources, "pool", count2 / 4, full, pooled, 8, 16);
    launch(resources, "dense", count3, pooled, args.weights3, args.biases3, args.scores, count3);
}
