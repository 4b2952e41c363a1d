// The host side has no fault. Read it to see how each kernel is launched.
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    // Every kernel takes its arrays, and then the numbers of rows and columns.
    const auto launch = [&](const char* name, const cl::NDRange& global, const cl::NDRange& local,
                            const auto&... arrays) {
        cl::Kernel kernel = resources.kernel("kernel.cl", name);
        cl_uint index = 0;
        (kernel.setArg(index++, arrays), ...);
        kernel.setArg(index, args.rows);
        kernel.setArg(index + 1, args.cols);
        resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    };
    const int tile = 16;
    const int wholeRows = jc::closestMultiple(args.rows, tile);
    const int wholeCols = jc::closestMultiple(args.cols, tile);

    // One work-item for each element, in groups of 16x16. Dimension 0 runs along the columns.
    const cl::NDRange matrix(wholeCols, wholeRows);
    const cl::NDRange square(tile, tile);
    launch("shift", matrix, square, args.in, args.weights, args.shifted);
    launch("mirror", matrix, square, args.in, args.mirrored);
    launch("slope", matrix, square, args.in, args.slopes);
    launch("scale", matrix, square, args.in, args.weights, args.scaled);

    // One work-item for each column or row, in groups of 16.
    const cl::NDRange line(tile);
    launch("sumColumns", cl::NDRange(wholeCols), line, args.in, args.sums);
    launch("dotRows", cl::NDRange(wholeRows), line, args.in, args.weights, args.dots);
}
