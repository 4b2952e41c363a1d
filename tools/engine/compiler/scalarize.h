// C++ keeps much in structs and behind references that OpenCL C keeps in plain variables. This
// makes plain variables of them, so that they cost as little and pointers can be followed through
// them.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// For a function whose calls are inlined. Unlike an optimiser, it leaves a variable alone if any
/// access could lie outside it, and it gives no value to what is unset.
void scalarize(llvm::Function& function);

} // namespace gpulab::engine
