// Where values come from and go to. Unoptimised code keeps each one in a private variable, so these
// follow stores and loads, in any order.
#pragma once

#include "engine/compiler/structure.h"

#include <llvm/ADT/SetVector.h>

namespace gpulab::engine {

/// The part of a vector that an access really touches.
struct ComponentStore {
    llvm::LoadInst* load; ///< Of the whole vector, only to keep its other lanes.
    std::uint32_t lanes;
};

/// `v.x = a` is a load, a change and a store. Returns nothing for any other store.
std::optional<ComponentStore> asComponentStore(llvm::StoreInst& store);

/// `v.wzyx = a` loads `v` as well, and does nothing with it.
bool isLoadForSwizzle(const llvm::Instruction& instruction);

/// `v.x` loads the whole vector. A real compiler loads the lanes that are used.
std::uint32_t usedLanesOf(const llvm::LoadInst& load);

/// The argument or variable that `pointer` comes from, or null if there are several candidates.
llvm::Value* rootOf(const Structure& structure, llvm::Value* pointer);

/// Loads that only give a first guess, which an atomic then checks: the usual addition of floats
/// with atomic_cmpxchg, and `if (v > *p) atomic_max(p, v)`.
llvm::DenseSet<const llvm::Instruction*> findGuesses(const Structure& structure);

/// Whether an atomic leaves memory alone if a guess was stale.
bool checksGuess(const llvm::Instruction& atomic);

/// Whether what an atomic returns goes anywhere but into variables that nothing reads.
bool isConsulted(const Structure& structure, llvm::Instruction& atomic);

/// Whether `instruction` asks which of two values is the greater, as a comparison sort does: both
/// come from global or local memory, and have only been moved since.
bool ordersLoadedValues(const Structure& structure, llvm::Instruction& instruction);

/// Whether a value of optimised code is plainly the same for all work-items of a group.
bool isUniform(const Structure& structure, llvm::Value* value);

/// How a loop depends on what other work-items do.
struct LoopExit {
    bool polls = false;   ///< An atomic or a volatile load decides its branches.
    bool retries = false; ///< What that atomic is given is itself read in the loop.
    /// What else decides them, and changes in the loop: variables, or the phis of its header.
    llvm::SetVector<llvm::Instruction*> state;
    std::vector<llvm::Instruction*>
        waitsOn; ///< Those atomics, and the loads that can end the loop.
};

LoopExit analyzeExit(const Structure& structure, const llvm::Loop& loop);

} // namespace gpulab::engine
