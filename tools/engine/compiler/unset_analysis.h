// Which values could ever be unset. Only those get a shadow, and most indices need none.
#pragma once

#include "engine/compiler/structure.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace gpulab::engine {

/// An `if` or `?:` whose arms only compute values. A compiler turns it into a selection, so an
/// unset condition is no fault yet: it only makes unset whatever the arms assign.
struct Choice {
    llvm::BasicBlock* join = nullptr;
    llvm::SetVector<llvm::AllocaInst*> assigned;
};

struct UnsetAnalysis {
    llvm::DenseSet<const llvm::Value*> mayBeUnset;       ///< Values, and plain variables.
    llvm::DenseSet<const llvm::Value*> earlyReads;       ///< Of a variable that may be unassigned.
    llvm::MapVector<llvm::Instruction*, Choice> choices; ///< By their branches.
};

UnsetAnalysis analyzeUnset(const Structure& structure);

/// An integer division or remainder, whose divisor is not plainly other than 0.
bool mayDivideByZero(const llvm::Instruction& instruction);

} // namespace gpulab::engine
