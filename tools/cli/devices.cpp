#include "backends/devices.h"
#include "cli/commands.h"
#include "result/units.h"

#include <fmt/format.h>

namespace gpulab {

int runDevices(const Invocation& call) {
    const std::vector<DeviceFacts> devices =
        probe(call.kit, call.run, ProbeTask::ListDevices).devices;
    const std::size_t chosen = chooseDevice(devices, call.run.deviceSelector);
    std::string text;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const DeviceFacts& d = devices[i];
        text += fmt::format("{} {}  {} ({})\n", i == chosen ? '*' : ' ', i,
                            call.style.paint(Tone::Strong, oneLine(d.name)), kindName(d.kind));
        text += indented(fmt::format("{}, driver {}\n{}\n{} at {} MHz; groups of up to {}\n{} of "
                                     "global and {} of local memory{}",
                                     d.platform, d.driver, d.version,
                                     counted(d.computeUnits, "compute unit"), d.clockMegahertz,
                                     d.maxGroupSize, bytesText(static_cast<double>(d.globalBytes)),
                                     bytesText(static_cast<double>(d.localBytes)),
                                     d.hasDouble ? "; has double" : ""),
                         5);
    }
    text += "\n* is the one in use. --device or GPULAB_DEVICE picks another.\n";
    Invocation::print(call.options.json ? devicesJson(devices, chosen) : text);
    return exitPassed;
}

} // namespace gpulab
