// The roofs that have been measured on this machine, kept in a folder.
#pragma once

#include "backends/devices.h"

namespace gpulab {

/// The newest roof in `folder` for a device of this name. It opens no device.
std::optional<Roof> storedRoof(const fs::path& folder, const std::string& name);

/// The roof of that device and driver in `folder`, measured first if there is none or if `again`.
/// @throws MachineError
Roof measuredRoof(const Kit& kit, const RunOptions& run, const fs::path& folder,
                  const DeviceFacts& device, bool again = false);

} // namespace gpulab
