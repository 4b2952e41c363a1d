// A device as plain data, for code that does not open OpenCL.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpulab {

/// In order of preference.
enum class DeviceKind : std::uint8_t { DiscreteGpu, IntegratedGpu, Cpu, Other };

struct DeviceFacts {
    std::string name, vendor, platform, version, driver;
    DeviceKind kind = DeviceKind::Other;
    std::uint32_t computeUnits = 0, clockMegahertz = 0, floatWidth = 0;
    std::uint64_t globalBytes = 0, cacheBytes = 0, localBytes = 0, maxGroupSize = 0;
    bool hasDouble = false;

    void fields(auto& visit) {
        visit(name, vendor, platform, version, driver, kind, computeUnits, clockMegahertz,
              floatWidth, globalBytes, cacheBytes, localBytes, maxGroupSize, hasDouble);
    }
};

const char* kindName(DeviceKind kind);

/// Returns the index of the best device that `selector` allows: it is empty, an index, "cpu",
/// "gpu" or part of a device's or platform's name.
/// @throws MachineError if there is no device at all, and UsageError if none matches.
std::size_t chooseDevice(const std::vector<DeviceFacts>& devices, const std::string& selector);

} // namespace gpulab
