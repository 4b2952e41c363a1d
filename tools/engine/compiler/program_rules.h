// Refuses what could run outside the checks, or is no part of the language.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// Looks at all that the kernels of a linked program can reach.
/// @throws Unsupported with a line for the build log.
void checkProgram(const llvm::Module& program, Language language);

} // namespace gpulab::engine
