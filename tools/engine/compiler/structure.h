// A flat kernel's blocks, loops and lines, in LLVM's terms and as the Kernel describes them.
#pragma once

#include "engine/compiler/flatten.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

#include <map>

namespace gpulab::engine {

/// It stays true while passes add instructions, as long as they add no blocks.
class Structure {
public:
    /// Fills in the kernel's blocks and loops.
    Structure(const FlatKernel& flat, Kernel& kernel);

    llvm::Function& function() const { return *flat_.function; }
    Kernel& kernel() const { return kernel_; }

    /// In the order of their ids.
    const std::vector<llvm::BasicBlock*>& blocks() const { return blocks_; }
    Block& blockOf(const llvm::BasicBlock* block) const { return *described_.lookup(block); }
    Loop& loopOf(const llvm::Loop& loop) const {
        return kernel_.loops[blockOf(loop.getHeader()).loop];
    }

    /// The parameter that `value` is the argument of, or `none`.
    std::uint32_t parameterOf(const llvm::Value* value) const;

    /// The variable that `pointer` is, if it is only ever loaded and stored as a whole. Such a
    /// variable ends up in the frame, unchecked. Null otherwise.
    llvm::AllocaInst* plainVariable(llvm::Value* pointer) const;
    const std::vector<llvm::AllocaInst*>& plainVariables() const { return plainVariables_; }

    /// Into Kernel::lines.
    std::uint32_t lineOf(const llvm::Instruction& instruction);
    SourceLocation placeOf(const llvm::Instruction& instruction);

    /// A new site, with the place of `instruction`. @throws Unsupported if there are too many.
    Site& addSite(Operation operation, const llvm::Instruction& instruction);

    llvm::DominatorTree dominators;
    llvm::PostDominatorTree postDominators;
    llvm::LoopInfo loops;

    /// The calls of the runtime after which a turn ends.
    std::vector<std::pair<llvm::Instruction*, const Site*>> waits;

private:
    std::uint32_t lineOf(const llvm::DILocation* location);
    void describeLoop(const llvm::Loop& loop, std::uint32_t parent);
    void describeBlock(llvm::BasicBlock& basicBlock);

    FlatKernel flat_;
    Kernel& kernel_;
    std::vector<llvm::BasicBlock*> blocks_;
    llvm::DenseMap<const llvm::BasicBlock*, Block*> described_;
    std::vector<llvm::AllocaInst*> plainVariables_;
    llvm::DenseSet<const llvm::Value*> isPlain_;
    std::map<LineKey, std::uint32_t> lines_;
};

} // namespace gpulab::engine
