#include <gpulab/base/device_facts.h>

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <optional>

namespace gpulab {
namespace {

bool matches(const DeviceFacts& device, std::size_t index, const std::string& selector) {
    if (selector.size() <= 2 && selector.find_first_not_of("0123456789") == std::string::npos) {
        return selector.empty() || std::stoul(selector) == index; // "4090" is part of a name
    }
    const std::string wanted = lowercase(selector);
    if (wanted == "cpu") {
        return device.kind == DeviceKind::Cpu;
    }
    if (wanted == "gpu") {
        return device.kind <= DeviceKind::IntegratedGpu;
    }
    return lowercase(device.name).find(wanted) != std::string::npos ||
           lowercase(device.platform).find(wanted) != std::string::npos;
}

} // namespace

const char* kindName(DeviceKind kind) {
    constexpr const char* names[] = {"discrete GPU", "integrated GPU", "CPU"};
    return kind < DeviceKind::Other ? names[static_cast<int>(kind)] : "other";
}

std::size_t chooseDevice(const std::vector<DeviceFacts>& devices, const std::string& selector) {
    if (devices.empty()) {
        throw MachineError("no OpenCL device was found. `gpulab doctor` says why.");
    }
    std::optional<std::size_t> best;
    std::string list;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        list += fmt::format("\n  {}  {} ({})", i, devices[i].name, kindName(devices[i].kind));
        if (matches(devices[i], i, selector) && (!best || devices[i].kind < devices[*best].kind)) {
            best = i;
        }
    }
    if (!best) {
        throw UsageError(fmt::format("no device matches '{}'. Give --device or GPULAB_DEVICE an "
                                     "index or part of a name from this list:{}",
                                     selector, list));
    }
    return *best;
}

} // namespace gpulab
