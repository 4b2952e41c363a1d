#pragma once

#include <gpulab/exercise.h>

struct DeviceInfo {
    std::string platform;
    std::string name;
    cl_device_type type = 0;
    bool sharesHostMemory = false;
    cl_uint computeUnits = 0;
    cl_uint clockMegahertz = 0;
    cl_ulong globalBytes = 0;
    cl_ulong localBytes = 0;
    std::size_t maxGroupSize = 0;
};

/// Every device of every platform, in the order in which OpenCL gives them.
std::vector<DeviceInfo> listDevices();

/// The index of the best device with at least `neededBytes` of global memory, or -1 if none has.
int chooseDevice(const std::vector<DeviceInfo>& devices, cl_ulong neededBytes);

#include "checks.h"
