// What the engine's OpenCL driver offers to the worker, beyond OpenCL.
#pragma once

#include "result/finding.h"

namespace gpulab::protocol {

struct DriverHooks {
    /// For clGetExtensionFunctionAddressForPlatform, which gives a `const DriverHooks* (*)()`.
    static constexpr const char* getter = "clGetDriverHooksGPULAB";

    /// While it is on, calls are the kit's own: they are not checked, and are no waits of the host.
    void (*setAside)(bool on);

    /// Takes a cl_mem. See engine::Device::markAsOutput().
    void (*markAsOutput)(void* buffer);

    /// Says that solve() has returned, and forgets the commands that it has not waited for.
    void (*endCase)();

    /// `listener` hears of each call that fails, on the caller's thread.
    void (*setFailureListener)(void (*listener)(const Finding&));
};

} // namespace gpulab::protocol
