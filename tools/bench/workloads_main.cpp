// A plain OpenCL program, for the engine and for Oclgrind. It launches one kernel of workloads.cl
// once, and fails if the result is wrong.
#include <gpulab/opencl.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>

namespace {

constexpr std::size_t groupSize = 256;

template <typename In, typename Out>
struct Workload {
    std::vector<In> input;
    std::vector<Out> expected;
    std::size_t size = 0;
    cl::NDRange workItems, group{groupSize};
};

/// Whole numbers, so that sums of floats are exact.
template <typename T>
std::vector<T> numbersBelow(unsigned limit, std::size_t count) {
    std::minstd_rand random(1);
    std::vector<T> numbers(count);
    for (T& number : numbers) {
        number = static_cast<T>(random() % limit);
    }
    return numbers;
}

Workload<float, float> matmul(std::size_t scale) {
    const std::size_t n = 192, rows = n * scale;
    const std::vector<float> in = numbersBelow<float>(8, (n + rows) * n);
    std::vector<float> c(rows * n);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t k = 0; k < n; ++k) {
            for (std::size_t col = 0; col < n; ++col) {
                c[row * n + col] += in[(n + row) * n + k] * in[k * n + col];
            }
        }
    }
    return {in, c, n, {n, rows}, {16, 16}};
}

Workload<float, float> sum(std::size_t scale) {
    const std::vector<float> in = numbersBelow<float>(100, scale << 19);
    std::vector<float> sums(in.size() / groupSize);
    for (std::size_t i = 0; i < in.size(); ++i) {
        sums[i / groupSize] += in[i];
    }
    return {in, sums, in.size(), in.size()};
}

Workload<cl_uchar, cl_uint> histogram(std::size_t scale) {
    const std::vector<cl_uchar> in = numbersBelow<cl_uchar>(256, scale << 21);
    std::vector<cl_uint> counts(256);
    for (const cl_uchar value : in) {
        ++counts[value];
    }
    return {in, counts, in.size(), in.size() / 32};
}

Workload<cl_uint, cl_uint> branches(std::size_t scale) {
    const std::vector<cl_uint> in = numbersBelow<cl_uint>(100'000, scale << 16);
    std::vector<cl_uint> steps(in.size());
    for (std::size_t i = 0; i < in.size(); ++i) {
        for (cl_ulong x = in[i]; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
            ++steps[i];
        }
    }
    return {in, steps, in.size(), in.size()};
}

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
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, work.workItems, work.group);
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
