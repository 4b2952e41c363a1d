// This gives the right result, and measures nothing.
// TODO: fill in every member of `times` (about 20 lines).
#include "args.h"

Times timedRun(gpulab::Resources& resources, std::span<const float> in, std::span<float> out,
               int launches) {
    Times times;
    const cl::CommandQueue& queue = resources.queue();
    const int n = static_cast<int>(in.size());

    cl::Kernel kernel = resources.kernel("kernel.cl", "increment");
    const cl::Buffer data(resources.context(), CL_MEM_READ_WRITE, in.size_bytes());
    kernel.setArg(0, data);
    kernel.setArg(1, n);

    queue.enqueueWriteBuffer(data, CL_FALSE, 0, in.size_bytes(), in.data());
    for (int i = 0; i < launches; ++i) {
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, jc::closestMultiple(n, 64), 64);
    }
    queue.enqueueReadBuffer(data, CL_TRUE, 0, out.size_bytes(), out.data());
    return times;
}
