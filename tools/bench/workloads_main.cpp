// A plain OpenCL program, for the engine and for Oclgrind. It launches one kernel of workloads.cl
// once, and fails if the result is wrong.
#include "workloads.h"

#include <gpulab/opencl.h>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace {

using namespace gpulab::workloads;

template <typename In, typename Out>
bool givesExpected(cl::Kernel kernel, const Workload<In, Out>& work) {
    const auto context = kernel.getInfo<CL_KERNEL_CONTEXT>();
    const cl::CommandQueue queue(context);
    std::vector<Out> result(work.expected.size());
    const std::size_t inBytes = work.input.size() * sizeof(In);
    const std::size_t outBytes = result.size() * sizeof(Out);
    const cl::Buffer in(context, CL_MEM_READ_ONLY, inBytes);
    const cl::Buffer out(context, CL_MEM_READ_WRITE, outBytes);
    queue.enqueueWriteBuffer(in, CL_TRUE, 0, inBytes, work.input.data());
    queue.enqueueWriteBuffer(out, CL_TRUE, 0, outBytes, result.data());
    kernel.setArg(0, in);
    kernel.setArg(1, out);
    kernel.setArg(2, static_cast<int>(work.size));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {work.workItems[0], work.workItems[1]},
                               {work.group[0], work.group[1]});
    queue.enqueueReadBuffer(out, CL_TRUE, 0, outBytes, result.data());
    return result == work.expected;
}

bool run(const char* file, const std::string& name, std::size_t scale) {
    std::ostringstream source;
    source << std::ifstream(file).rdbuf();
    // The bindings' default context is released at exit, which is too late for Oclgrind.
    const cl::Context context(CL_DEVICE_TYPE_ALL);
    const cl::Kernel kernel(cl::Program(context, source.str(), true), name.c_str());
    if (name == "matmul") {
        return givesExpected(kernel, matmul(scale));
    }
    if (name == "sum") {
        return givesExpected(kernel, sum(scale));
    }
    if (name == "histogram") {
        return givesExpected(kernel, histogram(scale));
    }
    return givesExpected(kernel, branches(scale));
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        std::fputs("Arguments: workloads.cl matmul|sum|histogram|branches SCALE\n", stderr);
        return 2;
    }
    try {
        if (run(argv[1], argv[2], std::stoul(argv[3]))) {
            return 0;
        }
        std::fputs("The result is wrong.\n", stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "Failed in %s\n", error.what());
    }
    return 1;
}
