// One launch for the whole network. Change this if your plan has more.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "classify");
    kernel.setArg(0, args.images);
    kernel.setArg(1, args.filters1);
    kernel.setArg(2, args.biases1);
    kernel.setArg(3, args.filters2);
    kernel.setArg(4, args.biases2);
    kernel.setArg(5, args.weights3);
    kernel.setArg(6, args.biases3);
    kernel.setArg(7, args.scores);

    // Exactly one group for each image.
    const std::size_t groupSize = 64; // GROUP in kernel.cl.
    const cl::NDRange global(args.batch * groupSize);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
