// The devices of this machine, as gpulab-probe reports them.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "result/gpu.h"
#include "roofline/probe.h"

namespace gpulab {

enum class ProbeTask : std::uint8_t { ListDevices, TryKernel, MeasureRoof, ReadMacros };

/// A failure is in ProbeAnswer::error.
ProbeAnswer probe(const Kit& kit, const RunOptions& run, ProbeTask task,
                  const std::vector<std::string>& macros = {});

/// Runs a kernel of one line on an engine. Returns what went wrong, or "". @throws MachineError
std::string tryKernelOnEngine(const Kit& kit, const RunOptions& run, const Gpu& gpu);

/// The device that `run` selects. @throws MachineError, UsageError
DeviceFacts chosenDevice(const Kit& kit, const RunOptions& run);

/// The variables for every process that opens OpenCL.
std::map<std::string, std::string> driverEnvironment(const Kit& kit, const RunOptions& run);

} // namespace gpulab
