#include <gpulab/base/device_facts.h>

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <cstring>
#include <optional>

namespace gpulab {
namespace {

bool matches(const DeviceFacts& device, std::size_t index, const std::string& selector) {
    if (selector.size() <= 2 && selector.find_first_not_of("0123456789") == std::string::npos) {
        return selector.empty() || std::stoul(selector) == index; // "4090" is part of a name
    }
    if (strcasecmp(selector.c_str(), "cpu") == 0) {
        return device.kind == DeviceKind::Cpu;
    }
    if (strcasecmp(selector.c_str(), "gpu") == 0) {
        return device.kind <= DeviceKind::IntegratedGpu;
    }
    return strcasestr(device.name.c_str(), selector.c_str()) != nullptr ||
           strcasestr(device.platform.c_str(), selector.c_str()) != nullptr;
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
