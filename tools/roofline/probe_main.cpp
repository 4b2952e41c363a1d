// gpulab-probe devices | try | roof <kernel folder>
#include "protocol/parent_channel.h"
#include "protocol/protocol.h"
#include "roofline/measure.h"
#include "roofline/probe.h"

#include <JC/util.h>
#include <gpulab/detail/devices.h>

using namespace gpulab;

namespace {

/// Some broken installations list a device and fail only when asked to compile and run.
void tryKernel(Resources& resources, const std::string& kernelFolder) {
    const KernelRef<void(Buffer<int>)> kernel(resources, kernelFolder + "/mark.cl", "mark");
    const Buffer<int> buffer = resources.allocate<int>(1);
    launchKernel(resources, 1, 1, kernel, buffer);
    int mark = 0;
    resources.download({&mark, 1}, buffer);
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
            Resources resources;
            tryKernel(resources, arguments.at(2));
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
        protocol::ParentChannel parent;
        protocol::send(parent, answer({argv, argv + argc}));
        return 0;
    } catch (...) {
        std::fputs("gpulab-probe is a part of gpulab. Run `gpulab devices` instead.\n", stderr);
        return 2;
    }
}
