// Each of these buffers is set, though no plain write of the whole sets it.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const std::size_t bytes = args.out.bytes();
    const std::size_t half = args.n / 2 * sizeof(float);
    std::vector<float> zeros(args.n);
    const cl::Buffer wrapped(resources.context(), CL_MEM_USE_HOST_PTR, bytes, zeros.data());
    const auto filled = resources.allocate<float>(args.n);
    const auto mapped = resources.allocate<float>(args.n);
    const auto halves = resources.allocate<float>(args.n);

    queue.enqueueFillBuffer(filled, 0.0F, 0, bytes);
    void* view = queue.enqueueMapBuffer(mapped, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    std::memset(view, 0, bytes);
    queue.enqueueUnmapMemObject(mapped, view);
    if (half > 0) {
        queue.enqueueWriteBuffer(halves, CL_TRUE, 0, half, zeros.data());
    }
    queue.enqueueWriteBuffer(halves, CL_TRUE, half, bytes - half, zeros.data());

    const cl::Program program(resources.context(),
                              "kernel void add(global float* a, global float* b) {"
                              "    b[get_global_id(0)] += a[get_global_id(0)]; }",
                              true);
    launch(resources, queue, args.in, args.out, args.n);
    for (const cl::Buffer& buffer : std::vector<cl::Buffer>{wrapped, filled, mapped, halves}) {
        cl::Kernel add(program, "add");
        add.setArg(0, buffer);
        add.setArg(1, args.out);
        queue.enqueueNDRangeKernel(add, cl::NullRange, args.n);
    }
    queue.finish();
}
