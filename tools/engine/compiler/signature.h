// What the host is told of a program's kernels.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

std::vector<KernelSignature> signaturesOf(llvm::Module& program, Language language);

/// The global variables that `function` names, and those that their initial values name.
std::vector<llvm::GlobalVariable*> globalsUsedBy(llvm::Function& function);

} // namespace gpulab::engine
