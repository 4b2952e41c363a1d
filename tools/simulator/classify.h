// What one instruction does.
#pragma once

#include "simulator/code.h"

namespace gpulab::simulator {

/// Fills in all that depends on the instruction alone.
Site classify(const llvm::Instruction& instruction);

/// Null unless it is a call.
const llvm::Function* calleeOf(const llvm::Instruction& instruction);

/// The number of lanes of a value: 1 unless it is a vector.
unsigned lanesOf(const llvm::Value* value);

} // namespace gpulab::simulator
