// Makes the files of a CUDA program fit to be linked into one, whichever Clang compiled them.
#pragma once

#include "engine/compiler/ir.h"

#include <span>

namespace gpulab::engine {

/// Afterwards each unit's definitions have the names that symbolInUnit() gives, its declarations
/// have those of the units that define them, and kernels have their own calling convention.
void prepareCudaUnits(std::span<const std::unique_ptr<llvm::Module>> units);

/// The most threads that __launch_bounds__ allows a block, or 0.
std::uint64_t launchBoundOf(const llvm::Function& kernel);

bool isManaged(const llvm::GlobalVariable& variable);

} // namespace gpulab::engine
