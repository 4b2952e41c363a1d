#include "args.h"

void smoothOnDevice(gpulab::Resources& resources, std::span<const float> in, std::span<float> out) {
    const int n = static_cast<int>(in.size());
    const gpulab::Buffer<float> input = resources.allocate<float>(n);
    const gpulab::Buffer<float> output = resources.allocate<float>(n);
    cl::Kernel kernel = resources.kernel("kernel.cl", "smooth");
    kernel.setArg(0, input);
    kernel.setArg(1, output);
    kernel.setArg(4, n);

    const cl::CommandQueue up(resources.context(), resources.device());
    const cl::CommandQueue down(resources.context(), resources.device());
    const cl::CommandQueue& compute = resources.queue();
    const auto bytes = [](int count) { return count * sizeof(float); };

    const int chunks = 8;
    const int chunk = (n + chunks - 1) / chunks;
    std::vector<cl::Event> uploaded(1);
    std::vector<cl::Event> computed(1);
    for (int first = 0, sent = 0; first < n; first += chunk) {
        const int end = std::min(first + chunk, n);

        // The kernel reads one element beyond its chunk, so the uploads run one ahead.
        if (const int needed = std::min(end + 1, n); needed > sent) {
            const std::size_t size = bytes(needed - sent);
            up.enqueueWriteBuffer(input, CL_FALSE, bytes(sent), size, &in[sent], nullptr,
                                  uploaded.data());
            sent = needed;
        }

        kernel.setArg(2, first);
        kernel.setArg(3, end);
        const int items = jc::closestMultiple(end - first, 64);
        compute.enqueueNDRangeKernel(kernel, cl::NullRange, items, 64, &uploaded, computed.data());

        const std::size_t size = bytes(end - first);
        down.enqueueReadBuffer(output, CL_FALSE, bytes(first), size, &out[first], &computed);
    }
    // A queue must be flushed before another can count on its events.
    up.flush();
    compute.flush();
    down.finish();
}
