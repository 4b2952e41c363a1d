// The devices of this machine and their roofs, as gpulab-probe reports them.
#pragma once

#include "judge/kit.h"
#include "roofline/probe.h"

namespace gpulab {

/// `task` is "devices", "try" or "roof". A failure is in ProbeAnswer::error.
ProbeAnswer probe(const Kit& kit, const std::string& task);

/// The device that the kit's selector means. @throws MachineError, UsageError
detail::DeviceFacts chosenDevice(const Kit& kit);

/// The CPU device, under whose roof ranks are placed. Without one, facts that have only a name.
detail::DeviceFacts hostDevice(const Kit& kit);

/// The newest roof that was stored for a device of this name. It opens no device.
std::optional<Roof> storedRoof(const Kit& kit, const std::string& name);

/// The stored roof of that device and driver, measured first if there is none or if `again`.
/// @throws MachineError
Roof measuredRoof(const Kit& kit, const detail::DeviceFacts& device, bool again = false);

} // namespace gpulab
