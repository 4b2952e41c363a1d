// The device code of a CUDA program, as its runtime library and the engine both see it.
#pragma once

#include "result/program.h"

namespace gpulab {

/// CUDA's allocations have addresses that mean the same to the host and to kernels. They lie where
/// Linux puts nothing of a program's own. Those of the variables come first.
constexpr std::uint64_t firstDeviceAddress = 0x1800'0000'0000, firstHeapAddress = 0x2000'0000'0000,
                        endOfDeviceAddresses = 0x4000'0000'0000;

constexpr bool isDeviceAddress(std::uint64_t address) {
    return address >= firstDeviceAddress && address < endOfDeviceAddresses;
}

/// Two files may each have a kernel or a variable of one name. `unit` counts the files from 0.
inline std::string symbolInUnit(std::string_view name, std::size_t unit) {
    return std::string(name) + "." + std::to_string(unit);
}

/// A variable that lives as long as the program does.
struct DeviceVariable {
    enum class Kind : std::uint8_t { Device, Constant, Managed };
    Kind kind = Kind::Device;
    std::string symbol, name;
    std::uint64_t address = 0, bytes = 0;
    std::uint32_t elementBytes = 0;
    std::string initialValue; ///< Empty for zeros. It stays in the engine.

    void fields(auto& visit) { visit(kind, symbol, name, address, bytes); }
};

struct CudaModule {
    std::vector<KernelSignature> kernels;
    std::vector<DeviceVariable> variables; ///< Their buffers have the numbers from 1 on.

    void fields(auto& visit) { visit(kernels, variables); }
};

/// What makes a GPU give up a launch, and with it all later work of the program.
enum class LaunchFault : std::uint8_t {
    None,
    IllegalAddress,
    MisalignedAddress,
    FailedAssertion,
    Trap,
    Hang
};

/// Follows the name of a part of CUDA that the engine does not have.
constexpr std::string_view isLeftOut = " is left out of the engine's CUDA";

} // namespace gpulab
