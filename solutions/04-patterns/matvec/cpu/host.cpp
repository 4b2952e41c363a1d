// Picks a kernel and its launch by the type of the device.
#include "args.h"

static void launch(gpulab::Resources& resources, const Args& args, const char* name,
                   std::size_t groups, std::size_t groupSize) {
    cl::Kernel kernel = resources.kernel("kernel.cl", name);
    kernel.setArg(0, args.a);
    kernel.setArg(1, args.x);
    kernel.setArg(2, args.y);
    kernel.setArg(3, args.rows);
    kernel.setArg(4, args.cols);
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * groupSize),
                                           cl::NDRange(groupSize));
}

void solve(gpulab::Resources& resources, const Args& args) {
    if (resources.device().getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) {
        const int rowsEach = 4; // ROWS in kernel.cl.
        launch(resources, args, "matvecRows", (args.rows + rowsEach - 1) / rowsEach, 1);
    } else {
        const int groupSize = 128; // GROUP in kernel.cl.
        launch(resources, args, "matvec", args.rows, groupSize);
    }
}
