// What a warp issues for each block of an optimised kernel, and what it has to wait for.
#pragma once

#include "engine/compiler/instruction_costs.h"

namespace gpulab::engine {

/// How many passes of the block's loop a compiler would unroll and run side by side. It is 1 but
/// for a short innermost loop that does not follow the data.
std::uint32_t overlapOf(const Structure& structure, const llvm::BasicBlock& block);

/// For each access of memory, see Site::trip.
using Trips = llvm::DenseMap<const llvm::Instruction*, std::uint32_t>;

/// Fills in what the kernel's blocks have for the model, but for their registers.
Trips schedule(Structure& structure, const InstructionCosts& costs);

} // namespace gpulab::engine
