// Rewrites what only CUDA has in terms that the later passes know from OpenCL.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// For a linked program whose own functions are marked. Afterwards it calls OpenCL's built-ins and
/// the engine's primitives by their names, and calls nothing through a pointer.
void lowerCuda(llvm::Module& program);

} // namespace gpulab::engine
