// Finding the devices of every platform.
#pragma once

#include <gpulab/base/device_facts.h>
#include <gpulab/detail/launch_rules.h>
#include <gpulab/opencl.h>

namespace gpulab::detail {

/// These are empty, not errors, on a machine that has none.
std::vector<cl::Platform> allPlatforms();
std::vector<cl::Device> allDevices();

DeviceFacts factsOf(const cl::Device& device);

/// Throws nothing; what cannot be asked is zero.
LaunchLimits launchLimitsOf(cl_device_id device, cl_kernel kernel);

/// Makes a driver keep the names and types of a kernel's parameters.
constexpr const char* argumentInfoOption = " -cl-kernel-arg-info";

/// The device that chooseDevice() picks for `GPULAB_DEVICE`.
cl::Device defaultDevice();

} // namespace gpulab::detail
