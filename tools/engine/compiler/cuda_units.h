// Makes the files of a CUDA program fit to be linked into one, whichever Clang compiled them.
#pragma once

#include "engine/compiler/ir.h"

#include <span>

namespace gpulab::engine {

/// Afterwards each unit's definitions have the names that symbolInUnit() gives, its declarations
/// have those of the units that define them, and kernels have their own calling convention.
void prepareCudaUnits(std::span<const std::unique_ptr<llvm::Module>> units);

/// The two numbers of its __launch_bounds__, or 0 for one that it has not.
std::pair<std::uint64_t, std::uint64_t> launchBoundsOf(const llvm::Function& kernel);

bool isManaged(const llvm::GlobalVariable& variable);

} // namespace gpulab::engine
