// Gives each variable that has an address a region of its own.
#pragma once

#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Fills in the kernel's variables, and puts their regions' addresses in their place. It leaves
/// those that are `unchecked` alone.
/// @throws Unsupported for one that is too large.
void placeVariables(Structure& structure, const std::vector<llvm::AllocaInst*>& unchecked);

} // namespace gpulab::engine
