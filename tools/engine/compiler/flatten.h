// Makes one function of a kernel and all that it calls, in the plain form that the later passes
// expect. Nothing is optimised: an optimiser deletes stray accesses and invents values.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

struct FlatKernel {
    llvm::Function* function; ///< Of the type of Kernel::entry.
    /// The loads of the kernel's arguments, which are the only ones that are not checked.
    std::vector<llvm::Instruction*> arguments;
};

/// Afterwards the only calls are of primitives and of built-ins that compute a value.
/// @throws Unsupported if the result would be too large.
FlatKernel flatten(llvm::Module& module, Language language, const std::string& kernel);

} // namespace gpulab::engine
