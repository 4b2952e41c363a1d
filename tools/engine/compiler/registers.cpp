#include "engine/compiler/registers.h"

#include "engine/compiler/addresses.h"

#include <llvm/ADT/SparseBitVector.h>

#include <cmath>

namespace gpulab::engine {
namespace {

/// The stack pointer and others that a compiler keeps for itself.
constexpr std::uint32_t reservedRegisters = 4;

// It spends further registers on starting loads early, and reuses some of them. It stops where
// a multiprocessor of Turing's is still full, or else a little above what it must have. These three
// figures are set by ptxas 13.0.
constexpr double shareOfEarlyLoads = 0.72, usualMost = 64, mostOverNeed = 1.2;

/// For the count of a loop that is unrolled, and for its remainder.
constexpr std::uint32_t registersOfUnrolling = 4;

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
        for (const llvm::BasicBlock* block : structure.blocks()) {
            llvm::DenseSet<const llvm::Value*> used;
            for (const llvm::Instruction& user : *block) {
                if (!isa<llvm::PHINode>(user) && !costs.isFolded(user)) {
                    noteLoads(user, user, used);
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

    /// A load need not come sooner than its first use, wherever it stands in its block.
    void noteLoads(const llvm::Instruction& user, const llvm::Instruction& part,
                   llvm::DenseSet<const llvm::Value*>& used) {
        for (const llvm::Value* operand : part.operand_values()) {
            const auto* source = dyn_cast<llvm::Instruction>(operand);
            if (source == nullptr || source->getParent() != user.getParent() ||
                !used.insert(source).second) {
                continue;
            }
            if (costs_.isFolded(*source)) {
                noteLoads(user, *source, used);
            } else if (isa<llvm::LoadInst>(source)) {
                loadsFirstUsedBy_[&user].push_back(source);
            }
        }
    }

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
        const auto define = [&](const llvm::Instruction* value) {
            if (const auto number = numbers_.find(value);
                number != numbers_.end() && live.test(number->second)) {
                live.reset(number->second);
                now -= sizes_[number->second];
            }
        };
        for (const llvm::Instruction& instruction : llvm::reverse(block)) {
            define(&instruction);
            if (!isa<llvm::PHINode>(instruction) && !costs_.isFolded(instruction) &&
                !costs_.isGiven(instruction)) {
                for (const llvm::Value* operand : instruction.operand_values()) {
                    now += use(operand, live);
                }
            }
            peak = std::max(peak, now);
            llvm::for_each(loadsFirstUsedBy_.lookup(&instruction), define);
        }
        return peak;
    }

    const Structure& structure_;
    const InstructionCosts& costs_;
    llvm::DenseMap<const llvm::Value*, unsigned> numbers_;
    std::vector<std::uint32_t> sizes_;
    std::vector<Live> liveIn_;
    llvm::DenseMap<const llvm::Value*, llvm::SmallVector<const llvm::Instruction*, 2>>
        loadsFirstUsedBy_;
};

/// Whether each pass of an unrolled loop finds it at a constant distance from the first's.
bool advancesByConstant(const llvm::Value* address) {
    const auto* step = dyn_cast<llvm::GetElementPtrInst>(address);
    const auto* index =
        step != nullptr ? dyn_cast<llvm::Instruction>(step->getOperand(1)) : nullptr;
    while (index != nullptr &&
           (index->isCast() || (index->isBinaryOp() && isa<llvm::Constant>(index->getOperand(1)) &&
                                index->getOpcode() == llvm::Instruction::Mul))) {
        index = dyn_cast<llvm::Instruction>(index->getOperand(0));
    }
    return llvm::isa_and_nonnull<llvm::PHINode>(index);
}

/// The blocks of one loop between two barriers, whose loads can all be under way at once.
struct Stretch {
    std::uint32_t live = 0, overlap = 1;
    std::uint32_t loaded = 0, addresses = 0, movingAddresses = 0; ///< Registers, in one pass.
    std::uint32_t ofFirstLoad = 0;                                ///< They are among the live ones.
    llvm::DenseSet<const llvm::Value*> bases;

    void add(const llvm::Instruction& access, const Liveness& liveness) {
        const llvm::DataLayout& layout = access.getModule()->getDataLayout();
        const auto* base = dyn_cast<llvm::Instruction>(addressOf(pointerOf(access), layout).base);
        const std::uint32_t data = access.use_empty() ? 0 : liveness.registersOf(access);
        const std::uint32_t address =
            base != nullptr && bases.insert(base).second ? liveness.registersOf(*base) : 0;
        // An atomic stays in its place, so its address is not made early.
        const bool moves = address > 0 && !access.isAtomic() && !advancesByConstant(base);
        movingAddresses += moves ? address : 0;
        if (data > 0) {
            ofFirstLoad = loaded == 0 ? data + address : ofFirstLoad;
            loaded += data;
            addresses += address;
        }
    }

    std::uint32_t registers() const {
        const double wanted =
            loaded + addresses - ofFirstLoad + (overlap - 1) * (loaded + movingAddresses);
        const double all =
            live + shareOfEarlyLoads * wanted + (overlap > 1 ? registersOfUnrolling : 0);
        return static_cast<std::uint32_t>(
            std::lround(std::min(all, std::max(usualMost, mostOverNeed * live))));
    }
};

} // namespace

void countRegisters(Structure& structure, const InstructionCosts& costs) {
    Liveness liveness(structure, costs);
    std::map<std::pair<std::uint32_t, std::uint32_t>, Stretch> stretches; // By loop and barrier.
    std::uint32_t barriers = 0;
    for (const llvm::BasicBlock* code : structure.blocks()) {
        Block& block = structure.blockOf(code);
        block.liveRegisters = reservedRegisters + liveness.peakOf(*code);
        Stretch& stretch = stretches[{block.loop, barriers}];
        stretch.live = std::max(stretch.live, block.liveRegisters);
        stretch.overlap = block.passesInTrip;
        for (const llvm::Instruction& access : *code) {
            if (pointerOf(access) != nullptr) {
                stretch.add(access, liveness);
            }
        }
        barriers += block.endsWithBarrier ? 1 : 0;
    }
    Kernel& kernel = structure.kernel();
    for (const auto& [place, stretch] : stretches) {
        kernel.registers = std::max(kernel.registers, stretch.registers());
    }
}

} // namespace gpulab::engine
