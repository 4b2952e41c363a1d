// Gives each access the width that a GPU's compiler would give it.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// Clang writes `v[i].x = 1` as a load and a store of the whole vector. For unoptimised code.
void splitComponentStores(llvm::Function& kernel);

/// Turns the assignments of small structs into loads and stores as wide as their alignment.
void expandCopies(llvm::Function& kernel);

/// Loads only the components of a vector that are used, unless that is most of them.
void narrowLoads(llvm::Function& kernel);

/// Makes one access of 8 or 16 bytes of neighbouring ones, where it would be aligned. For addresses
/// as formAddresses() leaves them.
void joinAccesses(llvm::Function& kernel);

} // namespace gpulab::engine
