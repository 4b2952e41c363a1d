// gpulab-probe devices | try | roof | macros <kernel folder> [<macro>...]
#include "protocol/parent_channel.h"
#include "protocol/protocol.h"
#include "roofline/measure.h"
#include "roofline/probe.h"

#include <JC/util.h>
#include <gpulab/base/files.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <sstream>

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

/// What `names` stand for in a kernel.
std::vector<std::optional<std::string>> readMacros(Resources& resources,
                                                   const std::string& kernelFolder,
                                                   std::span<const std::string> names) {
    std::string source = readFile(kernelFolder + "/macros.cl");
    source += "void gpulabSayAll(global char* out, int at, int room) {\n";
    for (const std::string& name : names) {
        source += fmt::format("#ifdef {0}\nGPULAB_SAY(\"=\" GPULAB_TEXT({0}))\n"
                              "#else\nGPULAB_SAY(\"\")\n#endif\n",
                              name);
    }
    cl::Program program(resources.context(), source + "}\n");
    program.build();
    std::string text(1 << 18, '\0');
    const cl::Buffer buffer(resources.context(), CL_MEM_COPY_HOST_PTR, text.size(), text.data());
    cl::Kernel kernel(program, "macros");
    kernel.setArg(0, buffer);
    kernel.setArg(1, static_cast<int>(text.size()));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    resources.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, text.size(), text.data());

    std::vector<std::optional<std::string>> values;
    std::istringstream lines(text.substr(0, text.find('\0')));
    for (std::string line; std::getline(lines, line);) {
        values.push_back(line.empty() ? std::nullopt : std::optional(line.substr(1)));
    }
    return values;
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
        } else if (arguments.at(1) == "macros") {
            Resources resources;
            result.macros = readMacros(resources, arguments.at(2), std::span(arguments).subspan(3));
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
