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
    const int rows = width == 16 ? 12 : 6; // AVX-512 has 32 registers, and the others 16.
    const int panel = 2 * width;
    const int depth = 256;
    cl::Kernel kernel =
        resources.kernel("kernel.cl", "matmulCpu",
                         "-D WIDTH=" + std::to_string(width) + " -D ROWS=" + std::to_string(rows) +
                             " -D DEPTH=" + std::to_string(depth));

    // The packed panels of b must stay in the second-level cache, and every core needs equal work.
    const int room = std::min<cl_ulong>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(), 256 << 10);
    const int widest = room / (depth * 4) / panel * panel;
    const int cores = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    const int tileCols = jc::closestMultiple(divideUp(args.n, divideUp(args.n, widest)), panel);
    const int across = divideUp(args.n, tileCols);
    const int down = 2 * cores / std::gcd(across, cores); // Spare tiles, should one core lag.
    const int tileRows = jc::closestMultiple(std::max(divideUp(args.m, down), 48), rows);

    setProblem(kernel, args);
    kernel.setArg(6, tileRows);
    kernel.setArg(7, tileCols);
    kernel.setArg(8, cl::Local(sizeof(float) * depth * tileCols));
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
