#include "engine/compiler/registers.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/schedule.h"

#include <llvm/ADT/SparseBitVector.h>

namespace gpulab::engine {
namespace {

/// The stack pointer and others that a compiler keeps for itself.
constexpr std::uint32_t reservedRegisters = 4;

/// The most that it spends on starting loads early.
constexpr std::uint32_t mostForEarlyLoads = 24;

class Liveness {
public:
    Liveness(const Structure& structure, const InstructionCosts& costs)
        : structure_(structure), costs_(costs), liveIn_(structure.blocks().size()) {
        for (const llvm::BasicBlock* block : structure.blocks()) {
            for (const llvm::Instruction& instruction : *block) {
                if (const std::uint32_t size = registersOf(instruction); size > 0) {
                    numbers_[&instruction] = static_cast<unsigned>(sizes_.size());
                    sizes_.push_back(size);
                }
            }
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (const llvm::BasicBlock* block : llvm::reverse(structure.blocks())) {
                Live live = liveOut(*block);
                walkBack(*block, live);
                changed |= liveIn_[structure.blockOf(block).id] |= live;
            }
        }
    }

    std::uint32_t peakOf(const llvm::BasicBlock& block) {
        Live live = liveOut(block);
        return walkBack(block, live);
    }

    std::uint32_t registersOf(const llvm::Instruction& value) const {
        llvm::Type* type = value.getType();
        if (!type->isSized() || type->isIntOrIntVectorTy(1) || costs_.isGiven(value) ||
            costs_.isFolded(value) || isa<llvm::AllocaInst>(value)) {
            return 0;
        }
        if (type->isPointerTy()) {
            return spaceOf(&value) == Space::Global ? 2 : 1;
        }
        return static_cast<std::uint32_t>((allocatedBytes(type, *value.getModule()) + 3) / 4);
    }

private:
    using Live = llvm::SparseBitVector<>;

    /// Returns the registers that this adds.
    std::uint32_t use(const llvm::Value* value, Live& live) const {
        const auto* instruction = dyn_cast<llvm::Instruction>(value);
        std::uint32_t added = 0;
        if (instruction != nullptr && costs_.isFolded(*instruction)) {
            for (const llvm::Value* operand : instruction->operand_values()) {
                added += use(operand, live);
            }
        } else if (const auto number = numbers_.find(value);
                   number != numbers_.end() && live.test_and_set(number->second)) {
            added = sizes_[number->second];
        }
        return added;
    }

    Live liveOut(const llvm::BasicBlock& block) const {
        Live live;
        for (const llvm::BasicBlock* next : llvm::successors(&block)) {
            live |= liveIn_[structure_.blockOf(next).id];
            for (const llvm::PHINode& phi : next->phis()) {
                use(phi.getIncomingValueForBlock(&block), live);
            }
        }
        return live;
    }

    /// Returns the most registers that are in use at one time.
    std::uint32_t walkBack(const llvm::BasicBlock& block, Live& live) const {
        std::uint32_t now = 0;
        for (const unsigned number : live) {
            now += sizes_[number];
        }
        std::uint32_t peak = now;
        for (const llvm::Instruction& instruction : llvm::reverse(block)) {
            if (const auto number = numbers_.find(&instruction);
                number != numbers_.end() && live.test(number->second)) {
                live.reset(number->second);
                now -= sizes_[number->second];
            }
            if (!isa<llvm::PHINode>(instruction) && !costs_.isFolded(instruction) &&
                !costs_.isGiven(instruction)) {
                for (const llvm::Value* operand : instruction.operand_values()) {
                    now += use(operand, live);
                }
            }
            peak = std::max(peak, now);
        }
        return peak;
    }

    const Structure& structure_;
    const InstructionCosts& costs_;
    llvm::DenseMap<const llvm::Value*, unsigned> numbers_;
    std::vector<std::uint32_t> sizes_;
    std::vector<Live> liveIn_;
};

} // namespace

void countRegisters(Structure& structure, const InstructionCosts& costs) {
    Liveness liveness(structure, costs);
    Kernel& kernel = structure.kernel();
    for (const llvm::BasicBlock* code : structure.blocks()) {
        std::uint32_t loaded = 0;
        for (const llvm::Instruction& instruction : *code) {
            loaded += isa<llvm::LoadInst>(instruction) ? liveness.registersOf(instruction) : 0;
        }
        Block& block = structure.blockOf(code);
        block.liveRegisters = reservedRegisters + liveness.peakOf(*code);
        const std::uint32_t early =
            std::min(loaded * overlapOf(structure, *code), mostForEarlyLoads);
        kernel.registers = std::max(kernel.registers, block.liveRegisters + early);
        if (getenv("REGS")) {
            FILE* f = fopen(getenv("REGS"), "a");
            fprintf(f, "%s %u %u %u %u %zu\n", kernel.signature.name.c_str(),
                    block.liveRegisters - reservedRegisters, loaded, overlapOf(structure, *code),
                    block.depth, code->size());
            fclose(f);
        }
    }
}

} // namespace gpulab::engine
