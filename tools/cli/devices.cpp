#include "backends/devices.h"
#include "cli/invocation.h"
#include "result/units.h"

#include <fmt/format.h>

namespace gpulab {
namespace {

std::string deviceDetails(const DeviceFacts& device) {
    return fmt::format("{}, driver {}\n"
                       "{}\n"
                       "{} at {} MHz; groups of up to {}\n"
                       "{} of global and {} of local memory{}",
                       device.platform, device.driver, device.version,
                       counted(device.computeUnits, "compute unit"), device.clockMegahertz,
                       device.maxGroupSize, bytesText(static_cast<double>(device.globalBytes)),
                       bytesText(static_cast<double>(device.localBytes)),
                       device.hasDouble ? "; has double" : "");
}

int runDevices(const Invocation& call) {
    const std::vector<DeviceFacts> devices =
        probe(call.kit, call.run, ProbeTask::ListDevices).devices;
    const std::size_t chosen = chooseDevice(devices, call.run.deviceSelector);
    std::string text;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const DeviceFacts& device = devices[i];
        text += fmt::format("{} {}  {} ({})\n", i == chosen ? '*' : ' ', i,
                            call.style.paint(Tone::Strong, oneLine(device.name)),
                            kindName(device.kind));
        text += indented(deviceDetails(device), 5);
    }
    text += "\n* is the one in use. --device or GPULAB_DEVICE picks another.\n";
    print(call.json ? devicesJson(devices, chosen) : text);
    return exitPassed;
}

} // namespace

void addDevicesCommand(CommandLine& line) {
    line.add("devices", "List the OpenCL devices", runDevices);
}

} // namespace gpulab
