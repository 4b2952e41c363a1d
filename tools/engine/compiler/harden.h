// Makes code that was meant for a GPU safe to run on this CPU, with the same results on every CPU.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// Leaves only `entry` and what it needs. @throws Unsupported if a built-in is missing.
void harden(llvm::Module& module, llvm::Function& entry);

/// The most stack that the module's functions can need when they are compiled unoptimised.
std::size_t stackBytesOf(llvm::Module& module);

} // namespace gpulab::engine
