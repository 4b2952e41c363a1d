// Picks a kernel and its shape from the device.
#include "args.h"

#include <algorithm>
#include <string>

static void launch(gpulab::Resources& resources, const Args& args, cl::Kernel kernel, int groups,
                   int groupSize) {
    kernel.setArg(0, args.bodies);
    kernel.setArg(1, args.accelerations);
    kernel.setArg(2, args.n);
    kernel.setArg(3, args.softening);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::Device& device = resources.device();
    const auto groupsOf = [&](int bodies) { return (args.n + bodies - 1) / bodies; };
    if (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) {
        const int width =
            std::clamp<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 4, 16);
        const int vectors = 2;
        const std::string options =
            "-D WIDTH=" + std::to_string(width) + " -D VECTORS=" + std::to_string(vectors);
        launch(resources, args, resources.kernel("kernel.cl", "nbodyCpu", options),
               groupsOf(vectors * width), 1);
    } else {
        const int tile = 64;
        launch(resources, args, resources.kernel("kernel.cl", "nbodyGpu"), groupsOf(tile), tile);
    }
}
