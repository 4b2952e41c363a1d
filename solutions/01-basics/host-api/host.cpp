#include "args.h"

void saxpy(const cl::Device& device, float a, std::span<const float> x, std::span<const float> y,
           std::span<float> z) {
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    cl::Program program(context, jc::fileToString("kernel.cl"));
    program.build();

    const std::size_t bytes = x.size_bytes();
    const cl::Buffer onDeviceX(context, CL_MEM_READ_ONLY, bytes);
    const cl::Buffer onDeviceY(context, CL_MEM_READ_ONLY, bytes);
    const cl::Buffer onDeviceZ(context, CL_MEM_WRITE_ONLY, bytes);

    // The queue runs in order, so only its last command needs to block.
    queue.enqueueWriteBuffer(onDeviceX, CL_FALSE, 0, bytes, x.data());
    queue.enqueueWriteBuffer(onDeviceY, CL_FALSE, 0, bytes, y.data());

    const int n = static_cast<int>(x.size());
    cl::Kernel kernel(program, "saxpy");
    kernel.setArg(0, a);
    kernel.setArg(1, onDeviceX);
    kernel.setArg(2, onDeviceY);
    kernel.setArg(3, onDeviceZ);
    kernel.setArg(4, n);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, jc::closestMultiple(n, 256), 256);

    queue.enqueueReadBuffer(onDeviceZ, CL_TRUE, 0, bytes, z.data());
}
