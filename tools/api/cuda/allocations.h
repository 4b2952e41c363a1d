// The memory that CUDA knows of, by address.
#pragma once

#include "api/cuda/calls.h"

namespace gpulab::cuda {

struct Allocation {
    enum class Kind : std::uint8_t { Device, Managed, Pinned, Registered };
    Kind kind = Kind::Device;
    std::uint64_t address = 0, bytes = 0;
    std::uint64_t buffer = 0; ///< The engine's number for it.
    bool isVariable = false, isFreed = false;

    /// Whether the host has the engine's own memory at this address.
    bool isShared() const { return kind == Kind::Managed || kind == Kind::Pinned; }
};

inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline void* pointerTo(std::uint64_t address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

/// The one that holds `address`, or null. It may be one that was freed not long ago.
const Allocation* allocationAt(std::uint64_t address);

/// Says that kernels may be given `address`. That matters only if the host has registered it.
void noteUseByKernels(std::uint64_t address);
std::vector<Allocation> registeredForKernels();

/// The place at which the host has `buffer`, or null.
const Allocation* hostAllocationOf(std::uint64_t buffer);

void addVariable(const DeviceVariable& variable, std::uint64_t buffer);

/// Maps a managed variable over the host's stand-in for it.
void shareVariable(const DeviceVariable& variable, void* standIn);

/// For cudaDeviceReset().
void freeAllAllocations();

} // namespace gpulab::cuda
