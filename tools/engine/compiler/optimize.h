// Leaves a kernel as a GPU's compiler would: simplified, unrolled, with addresses as the hardware
// forms them and neighbouring accesses joined. Only the model runs such code. No check does.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// A load of global memory has this if no store of the kernel's can reach what it reads.
constexpr const char* unaliasedMetadata = "gpulab.unaliased";

/// For a kernel that still has its parameters, and whose calls are inlined. @throws Unsupported
void optimize(llvm::Function& kernel);

} // namespace gpulab::engine
