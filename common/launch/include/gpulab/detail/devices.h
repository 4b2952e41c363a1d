// Finding the devices of every platform.
#pragma once

#include <gpulab/detail/device_facts.h>
#include <gpulab/opencl.h>

namespace gpulab::detail {

/// These are empty, not errors, on a machine that has none.
std::vector<cl::Platform> allPlatforms();
std::vector<cl::Device> allDevices();

DeviceFacts factsOf(const cl::Device& device);

/// The device that chooseDevice() picks for `GPULAB_DEVICE`.
cl::Device defaultDevice();

} // namespace gpulab::detail
