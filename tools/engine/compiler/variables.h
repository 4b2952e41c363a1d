// Gives each variable that has an address a region of its own.
#pragma once

#include "engine/compiler/structure.h"
#include "result/cuda_module.h"

namespace gpulab::engine {

/// Gives addresses to those of a CUDA program that outlive a launch, and returns them.
/// @throws Unsupported if they are too large.
std::vector<DeviceVariable> placeDeviceVariables(llvm::Module& program);

/// 0 unless it is one of those.
std::uint64_t deviceAddressOf(const llvm::GlobalVariable& variable);

/// Fills in the kernel's variables, and puts their regions' addresses in their place. It leaves
/// those that are `unchecked` alone.
/// @throws Unsupported for one that is too large.
void placeVariables(Structure& structure, const std::vector<llvm::AllocaInst*>& unchecked);

} // namespace gpulab::engine
