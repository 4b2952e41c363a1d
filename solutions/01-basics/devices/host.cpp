#include "args.h"

namespace {

/// A greater rank is better.
std::pair<int, double> rankOf(const DeviceInfo& device) {
    const bool gpu = (device.type & CL_DEVICE_TYPE_GPU) != 0;
    const int category = !gpu ? 0 : device.sharesHostMemory ? 1 : 2;
    return {category, 1.0 * device.computeUnits * device.clockMegahertz};
}

} // namespace

std::vector<DeviceInfo> listDevices() {
    std::vector<DeviceInfo> list;
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        for (const cl::Device& device : devices) {
            DeviceInfo& info = list.emplace_back();
            info.platform = platform.getInfo<CL_PLATFORM_NAME>();
            info.name = device.getInfo<CL_DEVICE_NAME>();
            info.type = device.getInfo<CL_DEVICE_TYPE>();
            info.sharesHostMemory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE;
            info.computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
            info.clockMegahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
            info.globalBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
            info.localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
            info.maxGroupSize = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
        }
    }
    return list;
}

int chooseDevice(const std::vector<DeviceInfo>& devices, cl_ulong neededBytes) {
    int best = -1;
    for (int i = 0; i < static_cast<int>(devices.size()); ++i) {
        const bool fits = devices[i].globalBytes >= neededBytes;
        if (fits && (best < 0 || rankOf(devices[i]) > rankOf(devices[best]))) {
            best = i;
        }
    }
    return best;
}
