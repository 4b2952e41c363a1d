// Puts calls of the runtime in the place of a flat kernel's accesses and primitives.
#pragma once

#include "engine/compiler/abi.h"
#include "engine/compiler/schedule.h"

namespace gpulab::engine {

/// Fills in the kernel's sites. Returns the variables that it has added, which hold shadows.
/// @throws Unsupported
std::vector<llvm::AllocaInst*> instrument(Structure& structure, const Hooks& hooks,
                                          const Trips& trips);

} // namespace gpulab::engine
