#include "args.h"

void smoothOnDevice(gpulab::Resources& resources, std::span<const float> in, std::span<float> out) {
    const int n = static_cast<int>(in.size());
    const gpulab::Buffer<float> input = resources.allocate<float>(n);
    const gpulab::Buffer<float> output = resources.allocate<float>(n);
    cl::Kernel kernel = resources.kernel("kernel.cl", "smooth");
    kernel.setArg(0, input);
    kernel.setArg(1, output);
    kernel.setArg(4, n);

    // TODO: for each chunk, upload it, launch the kernel on it (arguments 2 and 3) and download
    // it, so that one chunk travels while another is computed (about 30 lines).
}
