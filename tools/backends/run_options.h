// What the caller decides about the processes that are started for it.
#pragma once

#include "sandbox/sandbox.h"

#include <gpulab/base/device_facts.h>

#include <functional>

namespace gpulab {

struct RunOptions {
    std::string deviceSelector = environmentValue("GPULAB_DEVICE");
    /// If set, a worker that gets another device is a fault of the machine.
    std::optional<DeviceFacts> requiredDevice;
    Sandbox sandbox;      ///< For students' code. By default there is none.
    double timeScale = 1; ///< Time limits are multiplied by this.
    /// If not 0, the engine keeps traces of this TraceStep::weight(). They change no verdict.
    std::uint32_t traceWeight = 0;
    std::stop_token stop; ///< A request makes every wait throw Interrupted.
    /// Told what a long wait is for. It may be called from any thread.
    std::function<void(const std::string&)> progress = [](const std::string&) {};
};

} // namespace gpulab
