// What a warp issues for each block of an optimised kernel, and what it has to wait for.
#pragma once

#include "engine/compiler/instruction_costs.h"

namespace gpulab::engine {

/// For each access of memory, see Site::trip.
using Trips = llvm::DenseMap<const llvm::Instruction*, std::uint32_t>;

/// Fills in what the kernel's blocks have for the model, but for their registers.
Trips schedule(Structure& structure, const InstructionCosts& costs);

} // namespace gpulab::engine
