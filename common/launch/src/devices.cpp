#include <gpulab/detail/devices.h>

#include <gpulab/base/files.h>

#include <algorithm>

namespace gpulab::detail {

std::vector<cl::Platform> allPlatforms() {
    cl_uint count = 0;
    std::vector<cl::Platform> platforms;
    if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) {
        cl::Platform::get(&platforms);
    }
    return platforms;
}

std::vector<cl::Device> allDevices() {
    std::vector<cl::Device> all;
    for (const cl::Platform& platform : allPlatforms()) {
        cl_uint count = 0; // One broken driver must not hide the others.
        if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
            std::vector<cl::Device> devices;
            platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
            all.insert(all.end(), devices.begin(), devices.end());
        }
    }
    return all;
}

DeviceFacts factsOf(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    DeviceKind kind = DeviceKind::Other;
    if ((type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0) {
        cl_bool unified = CL_FALSE;
        clGetDeviceInfo(device(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, nullptr);
        kind = unified != CL_FALSE ? DeviceKind::IntegratedGpu : DeviceKind::DiscreteGpu;
    } else if ((type & CL_DEVICE_TYPE_CPU) != 0 && (type & CL_DEVICE_TYPE_GPU) == 0) {
        kind = DeviceKind::Cpu;
    }
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    return {.name = device.getInfo<CL_DEVICE_NAME>(),
            .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
            .platform = platform.getInfo<CL_PLATFORM_NAME>(),
            .version = device.getInfo<CL_DEVICE_VERSION>(),
            .driver = device.getInfo<CL_DRIVER_VERSION>(),
            .kind = kind,
            .computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
            .clockMegahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
            .floatWidth = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(),
            .globalBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
            .cacheBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
            .localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
            .maxGroupSize = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
            .hasDouble = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE>() > 0};
}

LaunchLimits launchLimitsOf(cl_device_id device, cl_kernel kernel) {
    LaunchLimits limits;
    cl_ulong localBytes = 0;
    // The device's limit, not CL_KERNEL_WORK_GROUP_SIZE, which some drivers set below what works.
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limits.groupSize,
                    &limits.groupSize, nullptr);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof limits.groupExtent,
                    limits.groupExtent.data(), nullptr);
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof localBytes, &localBytes, nullptr);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof limits.requiredGroup, limits.requiredGroup.data(), nullptr);
    limits.localBytes = localBytes;
    return limits;
}

cl::Device defaultDevice() {
    const std::vector<cl::Device> devices = allDevices();
    std::vector<DeviceFacts> facts(devices.size());
    std::transform(devices.begin(), devices.end(), facts.begin(), factsOf);
    return devices[chooseDevice(facts, environmentValue("GPULAB_DEVICE"))];
}

} // namespace gpulab::detail
