// gpulab-probe devices | try | roof <kernel folder>
#include "roofline/measure.h"
#include "roofline/probe.h"
#include "worker/parent_channel.h"
#include "worker/protocol.h"

#include <JC/util.h>
#include <gpulab/detail/devices.h>

using namespace gpulab;

namespace {

/// Some broken installations list a device and fail only when asked to compile and run.
void tryKernel(const Resources& resources) {
    const cl::Program program(resources.context(), "kernel void mark(global int* p) { *p = 42; }",
                              true);
    const cl::Buffer buffer(resources.context(), CL_MEM_WRITE_ONLY, sizeof(cl_int));
    cl::Kernel kernel(program, "mark");
    kernel.setArg(0, buffer);
    jc::runAndTimeKernel(kernel, resources.queue(), cl::NDRange(1));
    cl_int mark = 0;
    resources.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof mark, &mark);
    if (mark != 42) {
        throw std::runtime_error("a kernel of one line gave a wrong result");
    }
}

ProbeAnswer answer(const std::vector<std::string>& arguments) {
    ProbeAnswer result;
    try {
        for (const cl::Platform& platform : detail::allPlatforms()) {
            result.platforms.push_back(platform.getInfo<CL_PLATFORM_NAME>());
        }
        for (const cl::Device& device : detail::allDevices()) {
            result.devices.push_back(detail::factsOf(device));
        }
        if (arguments.at(1) == "try") {
            tryKernel(Resources());
        } else if (arguments.at(1) == "roof") {
            Resources resources;
            result.roof = RoofMeter(resources, arguments.at(2)).measureAll();
        }
    } catch (const cl::Error& error) {
        result.error = std::string(error.what()) + " gave " + jc::readableStatus(error.err());
    } catch (const std::exception& error) {
        result.error = error.what();
    }
    return result;
}

} // namespace

int main(int argc, char** argv) {
    try {
        worker::ParentChannel parent;
        protocol::send(parent, answer({argv, argv + argc}));
        return 0;
    } catch (...) {
        std::fputs("gpulab-probe is a part of gpulab. Run `gpulab devices` instead.\n", stderr);
        return 2;
    }
}
