// The machine instructions that an optimised kernel's code stands for.
#pragma once

#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Whether a built-in is costed by its name, and not by the engine's own code for it.
bool hasOwnCost(std::string_view builtin);

class InstructionCosts {
public:
    explicit InstructionCosts(const Structure& structure);

    /// An access of global or local memory is counted with its request, and not here.
    Issued of(const llvm::Instruction& instruction) const;

    /// Whether it is a part of the instructions that use it, and has no register of its own.
    bool isFolded(const llvm::Instruction& instruction) const;

    /// Whether it is there before the kernel starts, as an argument or a size of the grid is.
    bool isGiven(const llvm::Value& value) const;

private:
    Issued ofCall(const llvm::CallInst& call) const;
    Issued ofAccess(const llvm::Instruction& access) const;
    bool foldsIntoUsers(const llvm::Instruction& instruction) const;

    const Structure& structure_;
    llvm::DenseSet<const llvm::Value*> folded_, given_;
    llvm::DenseSet<const llvm::Value*> choosesLane_; ///< For a shuffle, which does that by itself.
};

} // namespace gpulab::engine
