/// @file
/// Choosing a device by its indices, for older course programs.
#pragma once

#include <JC/util.h>

#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

// Programs that include this header write `cout` and `string` with no directive of their own.
using namespace std; // NOLINT(google-global-names-in-headers)

namespace jc {

/// Returns the name of `device`.
inline std::string deviceName(const cl::Device& device) {
    return device.getInfo<CL_DEVICE_NAME>();
}

/// Returns device number `device` of platform number `platform`, both counted from 0.
/// @param platform,device The indices.
/// @param pause Whether to wait for Enter before throwing, which keeps a console window open.
/// @throws std::runtime_error listing the devices that exist, if that one does not.
inline cl::Device getDevice(int platform, int device, bool pause = false) {
    cl_uint platformCount = 0;
    std::vector<cl::Platform> platforms;
    if (clGetPlatformIDs(0, nullptr, &platformCount) == CL_SUCCESS && platformCount > 0) {
        cl::Platform::get(&platforms);
    }
    std::ostringstream known;
    for (std::size_t p = 0; p < platforms.size(); ++p) {
        std::vector<cl::Device> devices;
        platforms[p].getDevices(CL_DEVICE_TYPE_ALL, &devices);
        for (std::size_t d = 0; d < devices.size(); ++d) {
            if (static_cast<int>(p) == platform && static_cast<int>(d) == device) {
                return devices[d];
            }
            known << "\n  platform " << p << ", device " << d << ": " << deviceName(devices[d]);
        }
    }
    const std::string message =
        "there is no OpenCL device " + std::to_string(device) + " on platform " +
        std::to_string(platform) + ". This machine has" +
        (known.str().empty() ? " none: run `gpulab doctor`." : ":" + known.str());
    if (pause) {
        std::cerr << message << "\nPress Enter to go on.\n";
        std::cin.get();
    }
    throw std::runtime_error(message);
}

} // namespace jc
