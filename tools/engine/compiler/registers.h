// Estimates the registers of an optimised kernel, from the values that are needed at one time.
#pragma once

#include "engine/compiler/instruction_costs.h"

namespace gpulab::engine {

/// Fills in Block::liveRegisters and Kernel::registers, after schedule().
void countRegisters(Structure& structure, const InstructionCosts& costs);

} // namespace gpulab::engine
