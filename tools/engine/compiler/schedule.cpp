#include "engine/compiler/schedule.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/optimize.h"
#include "engine/compiler/primitives.h"

#include <llvm/ADT/SetVector.h>

namespace gpulab::engine {
namespace {

// Latencies in cycles, which hardly differ from Volta on: Jia et al., arxiv.org/abs/1903.07486,
// and github.com/burtscher/SyncPerformance for the shuffle.
constexpr float plainCycles = 4, doubleCycles = 8, specialCycles = 21, shuffleCycles = 24;
constexpr float branchCycles = 10, privateCycles = 32;

/// Only decides which chain is the longest. The GPU's own figure is used for its time.
constexpr float usualLocalCycles = 26;

// NVIDIA's compiler unrolls a loop with a constant step four times, and a short one that has no
// branch in it four times again.
constexpr std::uint32_t unrolling = 4;
constexpr std::size_t longestUnrolledLoop = 120, longestTwiceUnrolledLoop = 24;

bool readsMemory(const llvm::Instruction& instruction) {
    return pointerOf(instruction) != nullptr && !isa<llvm::StoreInst>(instruction);
}

/// Whether any of `values` depends on something in the loop that satisfies `test`.
bool dependsOn(llvm::SetVector<const llvm::Value*> values, const llvm::Loop& loop,
               bool (*test)(const llvm::Instruction&)) {
    for (std::size_t i = 0; i < values.size(); ++i) { // It grows.
        const auto* instruction = dyn_cast<llvm::Instruction>(values[i]);
        if (instruction != nullptr && loop.contains(instruction)) {
            if (test(*instruction)) {
                return true;
            }
            values.insert(instruction->value_op_begin(), instruction->value_op_end());
        }
    }
    return false;
}

bool hasConstantStep(const llvm::Loop& loop, const llvm::BasicBlock& latch) {
    llvm::SetVector<const llvm::Value*> test;
    test.insert(latch.getTerminator()->getOperand(0));
    return dependsOn(test, loop, [](const llvm::Instruction& step) {
        return step.getOpcode() == llvm::Instruction::Add &&
               isa<llvm::PHINode>(step.getOperand(0)) && isa<llvm::Constant>(step.getOperand(1));
    });
}

/// How many passes of the loop a compiler would run side by side.
std::uint32_t unrollingOf(const Structure& structure, const llvm::Loop& loop) {
    const llvm::BasicBlock* exit = loop.getExitingBlock();
    // One that has been unrolled is marked so, as is one with `#pragma unroll 1`.
    if (exit == nullptr || !loop.isInnermost() || !hasConstantStep(loop, *exit) ||
        llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable")) {
        return 1;
    }
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        if (structure.blockOf(block).endsWithMeeting) {
            return 1;
        }
        size += block->size();
    }
    llvm::SetVector<const llvm::Value*> test;
    test.insert(exit->getTerminator()->getOperand(0));
    if (size > longestUnrolledLoop || dependsOn(test, loop, readsMemory)) {
        return 1;
    }
    const bool stores = llvm::any_of(*exit, [](const auto& one) { return one.mayWriteToMemory(); });
    const bool isShort = loop.getNumBlocks() == 1 && size <= longestTwiceUnrolledLoop && !stores;
    return isShort ? unrolling * unrolling : unrolling;
}

/// Whether it only counts the loop's passes, or steps through an array with them.
bool keepsCount(const llvm::Instruction& instruction, const llvm::Loop& loop) {
    if (instruction.isTerminator()) {
        return loop.isLoopExiting(instruction.getParent());
    }
    const auto isOther = [](const llvm::Instruction& each) {
        const unsigned code = each.getOpcode();
        return !isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::ICmpInst, llvm::SExtInst>(each) &&
               code != llvm::Instruction::Add && code != llvm::Instruction::Mul &&
               code != llvm::Instruction::ZExt;
    };
    llvm::SetVector<const llvm::Value*> values;
    values.insert(&instruction);
    return !dependsOn(values, loop, isOther);
}

/// The longest chain of instructions in a block of which each needs the one before it.
class ChainFinder {
public:
    void add(const llvm::Instruction& instruction, const Issued& issued) {
        Chain chain;
        const auto follow = [&](const Chain& earlier) {
            chain = lengthOf(earlier) > lengthOf(chain) ? earlier : chain;
        };
        for (const llvm::Value* operand : instruction.operand_values()) {
            follow(isa<llvm::PHINode>(instruction) ? Chain() : ready_.lookup(operand));
        }
        const llvm::Value* pointer = pointerOf(instruction);
        const bool isLocal = pointer != nullptr && spaceOf(pointer) == Space::Local;
        if (isLocal && readsMemory(instruction)) {
            follow(lastLocalStore_);
            ++chain.localLoads;
        }
        chain.cycles += latencyOf(instruction, issued);
        if (isLocal && !isa<llvm::LoadInst>(instruction)) {
            lastLocalStore_ = chain;
        }
        ready_[&instruction] = chain;
        longest_ = lengthOf(chain) > lengthOf(longest_) ? chain : longest_;
    }

    Chain longest() const { return longest_; }

private:
    static float lengthOf(const Chain& chain) {
        return chain.cycles + chain.localLoads * usualLocalCycles;
    }

    static float latencyOf(const llvm::Instruction& instruction, const Issued& issued) {
        if (instruction.isTerminator()) {
            return issued.all * branchCycles;
        }
        if (issued.privateWords > 0 && !isa<llvm::StoreInst>(instruction)) {
            return privateCycles;
        }
        // The lanes of a vector are independent of one another.
        const auto lanes = static_cast<float>(lanesOf(instruction.getType()));
        return (plainCycles * (issued.fp32 + issued.integer) + doubleCycles * issued.fp64 +
                specialCycles * issued.special + shuffleCycles * issued.exchanges) /
               lanes;
    }

    llvm::DenseMap<const llvm::Value*, Chain> ready_;
    Chain lastLocalStore_, longest_;
};

/// A compiler sends off together all loads of a pass that need nothing of one another. A load needs
/// another for its address, for the branch that leads to it, or for a store that it might read.
class TripFinder {
public:
    explicit TripFinder(const Structure& structure) : structure_(structure) {}

    void add(const llvm::BasicBlock& block, Trips& trips) {
        const Block& own = structure_.blockOf(&block);
        Before before;
        for (const llvm::BasicBlock* earlier : llvm::predecessors(&block)) {
            if (const Block& other = structure_.blockOf(earlier);
                other.loop == own.loop && other.id < own.id && !other.endsWithBarrier) {
                before.branch = std::max(before.branch, after_[earlier].branch);
                before.store = std::max(before.store, after_[earlier].store);
            }
        }
        for (const llvm::Instruction& instruction : block) {
            std::uint32_t needed = 0;
            for (const llvm::Value* operand : instruction.operand_values()) {
                const auto* source = dyn_cast<llvm::Instruction>(operand);
                if (source != nullptr && structure_.blockOf(source->getParent()).loop == own.loop) {
                    needed = std::max(needed, depths_.lookup(source));
                }
            }
            const llvm::Value* pointer = pointerOf(instruction);
            if (pointer != nullptr && spaceOf(pointer) == Space::Global &&
                structure_.parameterOf(&instruction) == none) {
                if (isa<llvm::StoreInst>(instruction) || instruction.use_empty()) {
                    before.store = std::max(before.store, needed);
                } else {
                    const bool passesStores = instruction.hasMetadata(unaliasedMetadata);
                    needed = 1 + std::max({needed, before.branch, passesStores ? 0 : before.store});
                    trips[&instruction] = needed;
                }
            } else if (instruction.isTerminator()) {
                before.branch = std::max(before.branch, needed);
            }
            depths_[&instruction] = needed;
        }
        after_[&block] = before;
    }

private:
    /// The trips that must have ended before the latest branch is taken, and the latest store made.
    struct Before {
        std::uint32_t branch = 0, store = 0;
    };

    const Structure& structure_;
    llvm::DenseMap<const llvm::Value*, std::uint32_t> depths_;
    llvm::DenseMap<const llvm::BasicBlock*, Before> after_;
};

/// Whether the loads of a later pass must wait for this one's stores.
bool storesHoldLoadsBack(const llvm::Loop& loop) {
    bool stores = false;
    bool mayRead = false;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        for (const llvm::Instruction& access : *block) {
            if (pointerOf(access) != nullptr && spaceOf(pointerOf(access)) == Space::Global) {
                stores |= !isa<llvm::LoadInst>(access);
                mayRead |= isa<llvm::LoadInst>(access) && !access.hasMetadata(unaliasedMetadata);
            }
        }
    }
    return stores && mayRead;
}

} // namespace

Trips schedule(Structure& structure, const InstructionCosts& costs) {
    Trips trips;
    TripFinder tripFinder(structure);
    for (const llvm::BasicBlock* code : structure.blocks()) {
        Block& block = structure.blockOf(code);
        const llvm::Loop* loop = structure.loops.getLoopFor(code);
        const std::uint32_t overlap = loop != nullptr ? unrollingOf(structure, *loop) : 1;
        const float share = 1.0F / static_cast<float>(overlap);
        ChainFinder chains;
        for (const llvm::Instruction& instruction : *code) {
            const Issued issued = costs.of(instruction);
            chains.add(instruction, issued);
            if (issued.all > 0) {
                const auto cost =
                    std::ranges::find(block.costs, structure.lineOf(instruction), &LineCost::line);
                cost->issued.add(issued, overlap > 1 && keepsCount(instruction, *loop)
                                             ? std::max(share, 1.0F / unrolling)
                                             : 1);
            }
        }
        block.chain = {share * chains.longest().cycles, share * chains.longest().localLoads};
        block.passesInTrip = overlap > 1 && !storesHoldLoadsBack(*loop) ? overlap : 1;
        tripFinder.add(*code, trips);
    }
    return trips;
}

} // namespace gpulab::engine
