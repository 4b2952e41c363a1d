// Lets a test be an OpenCL program: the test binary starts itself again under `gpulab run`.
#pragma once

#include "support/program.h"

#include <gpulab/opencl.h>

#include <cstdlib>

namespace gpulab::test {

inline bool isOnEngine() {
    return std::getenv("GPULAB_TEST_ON_ENGINE") != nullptr;
}

/// Runs the current test again on the engine, where it must pass with no finding and no warning.
/// It can read `note` there with noteFromOutside(). The test's name must have no comma.
inline void rerunOnEngine(const std::string& gpu = "a100", const std::string& note = "") {
    const ScratchFolder folder;
    const fs::path report = folder.path() / "report.json";
    writeFile(folder.path() / "note", note);
    const ProcessResult run =
        runCommand({.arguments = {kitRoot() / "bin/gpulab", "run", "--gpu", gpu, "--report", report,
                                  fs::read_symlink("/proc/self/exe"), "--",
                                  Catch::getResultCapture().getCurrentTestName()},
                    .environment = {{"GPULAB_TEST_ON_ENGINE", folder.path() / "note"},
                                    {"GPULAB_CACHE", folder.path() / "cache"}},
                    .limits = {.time = Seconds(300)}});
    INFO(run.output);
    REQUIRE(run.succeeded());
    const Reply reply = parsed(readFile(report));
    CHECK(reply["status"] == "passed");
    CHECK(reply["programStatus"] == "0");
    CHECK(reply.has("launches/0"));
    CHECK_FALSE(reply.has("warnings/0"));
}

inline std::string noteFromOutside() {
    return readFile(std::getenv("GPULAB_TEST_ON_ENGINE"));
}

/// Runs kernels of the form `kernel void test(global const In* in, global Out* out)`: on the engine
/// under `gpulab run`, and otherwise on PoCL.
class KernelRunner {
public:
    template <typename Out, typename In>
    std::vector<Out> run(const std::string& source, const std::vector<In>& in, std::size_t outputs,
                         std::size_t workItems, std::size_t groupSize) const {
        cl::Program program(context_, source);
        try {
            program.build("-w");
        } catch (const cl::BuildError& error) {
            FAIL(error.getBuildLog().at(0).second);
        }
        const cl::Buffer input(queue_, in.begin(), in.end(), true);
        const cl::Buffer output(context_, CL_MEM_READ_WRITE, outputs * sizeof(Out));
        cl::Kernel kernel(program, "test");
        kernel.setArg(0, input);
        kernel.setArg(1, output);
        queue_.enqueueNDRangeKernel(kernel, cl::NullRange, workItems, groupSize);
        std::vector<Out> out(outputs);
        queue_.enqueueReadBuffer(output, CL_TRUE, 0, outputs * sizeof(Out), out.data());
        return out;
    }

private:
    static cl::Device findDevice() {
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);
        for (const cl::Platform& platform : platforms) {
            if (isOnEngine() != contains(platform.getInfo<CL_PLATFORM_NAME>(), "Portable")) {
                std::vector<cl::Device> devices;
                platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
                return devices.at(0);
            }
        }
        throw std::runtime_error("the test found no OpenCL platform to run on");
    }

    cl::Context context_{findDevice()};
    cl::CommandQueue queue_{context_};
};

inline std::string engineFixture(const char* name) {
    return readFile(sourceRoot() / "tests/fixtures/engine" / name);
}

} // namespace gpulab::test
