// Picks a kernel and its shape from the device.
#include "args.h"

#include <algorithm>
#include <numeric>
#include <string>

static int divideUp(int size, int parts) {
    return (size + parts - 1) / parts;
}

static void setProblem(cl::Kernel& kernel, const Args& args) {
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.b);
    kernel.setArg(2, args.c);
    kernel.setArg(3, args.m);
    kernel.setArg(4, args.n);
    kernel.setArg(5, args.k);
}

static void multiplyOnCpu(gpulab::Resources& resources, const Args& args) {
    const cl::Device& device = resources.device();
    const int width = std::clamp<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 4, 16);
    const int rows = 6;
    const int vectors = width == 16 ? 4 : 2; // AVX-512 has 32 registers, and the others 16.
    const int panel = vectors * width;

    // The packed panels of b may take half of the second-level cache, whose size PoCL gives as that
    // of local memory. Other drivers have far less.
    const int local = std::min<cl_ulong>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(), 1 << 20);
    const int floats = (local > (256 << 10) ? local / 2 : local) / 4;
    const int depth = std::min(256, floats / panel);
    cl::Kernel kernel = resources.kernel(
        "kernel.cl", "matmulCpu",
        "-D WIDTH=" + std::to_string(width) + " -D ROWS=" + std::to_string(rows) +
            " -D VECTORS=" + std::to_string(vectors) + " -D DEPTH=" + std::to_string(depth));

    // Every core needs equal work.
    const int cores = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    const int panels = divideUp(args.n, panel);
    const int across = divideUp(panels, floats / (depth * panel));
    const int down = 2 * cores / std::gcd(across, cores); // Spare tiles, should one core lag.
    const int tileRows = jc::closestMultiple(std::max(divideUp(args.m, down), 48), rows);

    setProblem(kernel, args);
    kernel.setArg(6, tileRows);
    kernel.setArg(7, cl::Local(sizeof(float) * depth * panel * divideUp(panels, across)));
    const cl::NDRange global(across, divideUp(args.m, tileRows));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(1, 1));
}

static void multiplyOnGpu(gpulab::Resources& resources, const Args& args) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "matmulGpu");
    setProblem(kernel, args);
    const cl::NDRange global(divideUp(args.n, 128) * 16, divideUp(args.m, 128) * 16);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(16, 16));
}

void solve(gpulab::Resources& resources, const Args& args) {
    if (resources.device().getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) {
        multiplyOnCpu(resources, args);
    } else {
        multiplyOnGpu(resources, args);
    }
}
