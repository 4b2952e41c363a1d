// The program's kernels and variables. The compiler's code registers each by the address of the
// host's stand-in for it, and the engine has the real ones.
#pragma once

#include "api/cuda/calls.h"

namespace gpulab::cuda {

struct Kernel {
    KernelSignature signature;
    std::uint64_t mostDynamicBytes = 0;  ///< Of shared memory. A program can raise it.
    mutable std::uint32_t registers = 0; ///< The estimate, once it has been asked for.
};

/// Connects to the engine, the first time. Returns whether there is one.
bool loadModule();

/// These two throw a Failure for an address that is no such stand-in.
Kernel& kernelAt(const void* address);
const DeviceVariable& variableAt(const void* address);

/// The name of the __device__ or __constant__ variable whose stand-in holds `address`, or "".
std::string variableAround(const void* address);

} // namespace gpulab::cuda
