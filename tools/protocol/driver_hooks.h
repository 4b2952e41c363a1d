// What the engine's drivers offer to the worker, beyond OpenCL and CUDA.
#pragma once

#include "protocol/protocol.h"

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

/// The same of the CUDA runtime, where an output is a device pointer.
struct CudaHooks {
    /// For dlsym(), which gives a `const CudaHooks* (*)()`. NVIDIA's library does not have it.
    static constexpr const char* getter = "gpulabCudaHooks";

    void (*setAside)(bool on);
    void (*markAsOutput)(void* pointer);

    /// Returns the error of a kernel that has failed, and lets the device work again.
    int (*endCase)();

    void (*setFailureListener)(void (*listener)(const Fault&));
};

} // namespace gpulab::protocol
