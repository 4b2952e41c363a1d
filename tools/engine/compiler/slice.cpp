#include "engine/compiler/slice.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/data_flow.h"
#include "engine/compiler/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace gpulab::engine {
namespace {

/// To record an access takes about as long as so many plain instructions.
constexpr std::uint32_t stepsOfAccess = 8;

/// Whether each access names the array itself, so that no other pointer can lead to it.
bool isOnlyUsedByName(const llvm::Value& pointer) {
    return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
        if (const auto* store = dyn_cast<llvm::StoreInst>(user)) {
            return store->getValueOperand() != &pointer;
        }
        if (isa<llvm::GetElementPtrInst, llvm::BitCastInst, llvm::AddrSpaceCastInst>(user)) {
            return isOnlyUsedByName(*user);
        }
        return isa<llvm::LoadInst, llvm::IntrinsicInst>(user);
    });
}

class Slicer {
public:
    explicit Slicer(Structure& structure) : structure_(structure) {}

    void run() {
        const std::vector<llvm::Instruction*> all = instructionsOf(structure_.function());
        for (llvm::Instruction* instruction : all) {
            if (const auto* bulk = dyn_cast<llvm::MemIntrinsic>(instruction);
                bulk && staysPrivate(*bulk)) {
                stores_.emplace_back(instruction,
                                     Array{Space::Private, rootOf(structure_, bulk->getRawDest())});
            } else if (isRecorded(*instruction)) {
                needed_.insert(pointerOf(*instruction));
            } else if (instruction->isTerminator() || mustRun(*instruction)) {
                needed_.insert(instruction);
            }
            if (pointerOf(*instruction) != nullptr && !isa<llvm::LoadInst>(instruction)) {
                stores_.emplace_back(instruction, arrayOf(*instruction));
            }
        }
        for (std::size_t i = 0; i < needed_.size(); ++i) { // It grows.
            if (auto* instruction = dyn_cast<llvm::Instruction>(needed_[i])) {
                needed_.insert(instruction->value_op_begin(), instruction->value_op_end());
                needStoresFor(*instruction);
            }
        }
        std::vector<llvm::Instruction*> unneeded;
        for (llvm::Instruction* instruction : all) {
            if (needed_.contains(instruction) || isa<llvm::AllocaInst>(instruction) ||
                structure_.parameterOf(instruction) != none || isSlotOfArgument(*instruction)) {
                continue;
            }
            if (isRecorded(*instruction)) {
                instruction->setMetadata(dryMetadata, textNode(instruction->getContext(), ""));
            }
            unneeded.push_back(instruction);
        }
        for (llvm::Instruction* instruction : unneeded) {
            if (!instruction->getType()->isVoidTy()) {
                instruction->replaceAllUsesWith(
                    llvm::Constant::getNullValue(instruction->getType()));
            }
            if (!instruction->hasMetadata(dryMetadata)) {
                instruction->eraseFromParent();
            }
        }
    }

private:
    /// A memory, and the array in it, which is null if that is not plain.
    using Array = std::pair<Space, const llvm::Value*>;

    Array arrayOf(llvm::Instruction& access) const {
        return {spaceOf(pointerOf(access)), rootOf(structure_, pointerOf(access))};
    }

    bool isSlotOfArgument(const llvm::Instruction& instruction) const {
        return instruction.hasOneUse() && structure_.parameterOf(instruction.user_back()) != none;
    }

    /// No store reaches one, since the work-item changes only its own copy.
    bool isStructArgument(const llvm::Value* root) const {
        const std::uint32_t index = structure_.parameterOf(root);
        if (index == none) {
            return false;
        }
        const KernelParameter& parameter = structure_.kernel().signature.parameters[index];
        return parameter.kind == ParameterKind::Value && parameter.type != "*";
    }

    bool isRecorded(const llvm::Instruction& instruction) const {
        const llvm::Value* pointer = pointerOf(instruction);
        return pointer != nullptr && structure_.parameterOf(&instruction) == none &&
               (spaceOf(pointer) == Space::Global || spaceOf(pointer) == Space::Local);
    }

    bool staysPrivate(const llvm::MemIntrinsic& bulk) const {
        const auto* copy = dyn_cast<llvm::MemTransferInst>(&bulk);
        return spaceOf(bulk.getRawDest()) == Space::Private &&
               (copy == nullptr || spaceOf(copy->getRawSource()) == Space::Private ||
                spaceOf(copy->getRawSource()) == Space::Constant ||
                structure_.parameterOf(copy->getRawSource()) != none);
    }

    /// The calls that order the work-items, end them, or move data in a way of their own.
    static bool mustRun(const llvm::Instruction& instruction) {
        using enum Operation;
        const auto operation = operationNamed(builtinCalledBy(instruction));
        return operation &&
               (endsWorkItem(*operation) ||
                (*operation >= Copy && *operation <= WarpBarrier && *operation != Forget));
    }

    void needStoresFor(llvm::Instruction& instruction) {
        const auto operation = operationNamed(builtinCalledBy(instruction));
        const bool loads = pointerOf(instruction) != nullptr &&
                           !isa<llvm::StoreInst>(instruction) &&
                           structure_.parameterOf(&instruction) == none;
        Array read{Space::Global, nullptr};
        if (loads) {
            read = arrayOf(instruction);
        } else if (operation == Operation::Copy) {
            read = {spaceOf(instruction.getOperand(1)),
                    rootOf(structure_, instruction.getOperand(1))};
        } else {
            return;
        }
        if (isStructArgument(read.second) || !read_.insert(read).second) {
            return;
        }
        const bool isOutOfReach = // As the copy of a struct of arguments usually is.
            llvm::isa_and_nonnull<llvm::AllocaInst>(read.second) && isOnlyUsedByName(*read.second);
        for (const auto& [store, written] : stores_) {
            // A pointer whose way is not known counts as one to global memory, and may be any.
            const auto isUnknown = [](const Array& one) {
                return one == Array{Space::Global, nullptr};
            };
            if (isUnknown(read) || (isUnknown(written) && !isOutOfReach) ||
                (read.first == written.first &&
                 (read.second == written.second || read.second == nullptr ||
                  written.second == nullptr))) {
                needed_.insert(store);
            }
        }
    }

    Structure& structure_;
    llvm::SetVector<llvm::Value*> needed_;
    std::vector<std::pair<llvm::Instruction*, Array>> stores_;
    std::set<Array> read_;
};

} // namespace

void slice(Structure& structure) {
    Slicer(structure).run();
    for (const llvm::BasicBlock* code : structure.blocks()) {
        Block& block = structure.blockOf(code);
        block.steps = 0;
        for (const llvm::Instruction& instruction : *code) {
            block.steps += pointerOf(instruction) != nullptr || isa<llvm::CallInst>(instruction)
                               ? stepsOfAccess
                               : 1;
        }
    }
}

} // namespace gpulab::engine
