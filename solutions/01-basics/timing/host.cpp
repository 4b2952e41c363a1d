#include "args.h"

namespace {

double secondsOf(const jc::Timer& timer) {
    return std::chrono::duration<double>(timer.elapsed()).count();
}

/// The command must have finished.
double secondsOf(const cl::Event& event) {
    const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    return 1e-9 * static_cast<double>(end - start);
}

} // namespace

Times timedRun(gpulab::Resources& resources, std::span<const float> in, std::span<float> out,
               int launches) {
    Times times;
    const cl::CommandQueue& queue = resources.queue();
    const int n = static_cast<int>(in.size());
    jc::Timer timer;

    timer.start();
    cl::Kernel kernel = resources.kernel("kernel.cl", "increment");
    const cl::Buffer data(resources.context(), CL_MEM_READ_WRITE, in.size_bytes());
    kernel.setArg(0, data);
    kernel.setArg(1, n);
    times.setup = secondsOf(timer);

    cl::Event upload;
    cl::Event download;
    std::vector<cl::Event> runs(launches);
    timer.start(); // It starts from zero again.
    queue.enqueueWriteBuffer(data, CL_FALSE, 0, in.size_bytes(), in.data(), nullptr, &upload);
    for (cl::Event& run : runs) {
        const int global = jc::closestMultiple(n, 64);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, 64, nullptr, &run);
    }
    queue.enqueueReadBuffer(data, CL_TRUE, 0, out.size_bytes(), out.data(), nullptr, &download);
    times.wall = secondsOf(timer);

    times.transfer = secondsOf(upload) + secondsOf(download);
    for (const cl::Event& run : runs) {
        times.kernel += secondsOf(run);
    }
    return times;
}
