#include "engine/compiler/wide_accesses.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/data_flow.h"
#include "engine/compiler/optimize.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

namespace gpulab::engine {
namespace {

constexpr std::uint64_t widestAccess = 16, longestExpandedCopy = 256;

llvm::Value* bytesOn(llvm::IRBuilder<>& builder, llvm::Value* pointer, std::uint64_t bytes) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), pointer, bytes);
}

llvm::Type* accessedType(const llvm::Instruction& access) {
    return isa<llvm::LoadInst>(access) ? access.getType() : access.getOperand(0)->getType();
}

std::uint64_t alignmentOfAccess(const llvm::Instruction& access) {
    const auto* load = dyn_cast<llvm::LoadInst>(&access);
    return (load != nullptr ? load->getAlign() : cast<llvm::StoreInst>(access).getAlign()).value();
}

/// Loads, or stores, of one size from one base, with nothing between them that could tell if they
/// were made at one time.
struct Neighbours {
    bool stores;
    Space space;
    bool unaliased;
    llvm::Value* base;
    std::uint64_t bytes;
    std::map<std::int64_t, llvm::Instruction*> byOffset;
};

/// `members` has a null for a part that nobody uses. The first is there.
void join(const std::vector<llvm::Instruction*>& members, const Neighbours& all,
          std::int64_t offset) {
    llvm::Instruction* place = members.front();
    for (llvm::Instruction* member : members) {
        if (member != nullptr && member->comesBefore(place) != all.stores && member != place) {
            place = member;
        }
    }
    llvm::IRBuilder<> builder(place);
    llvm::Type* part = builder.getIntNTy(static_cast<unsigned>(8 * all.bytes));
    llvm::Type* type = llvm::FixedVectorType::get(part, static_cast<unsigned>(members.size()));
    llvm::Value* pointer = bytesOn(builder, all.base, static_cast<std::uint64_t>(offset));
    const llvm::Align alignment(members.size() * all.bytes);
    if (all.stores) {
        llvm::Value* value = llvm::Constant::getNullValue(type);
        for (std::size_t i = 0; i < members.size(); ++i) {
            value = builder.CreateInsertElement(
                value, builder.CreateBitCast(members[i]->getOperand(0), part), i);
        }
        builder.CreateAlignedStore(value, pointer, alignment);
    } else {
        llvm::LoadInst* whole = builder.CreateAlignedLoad(type, pointer, alignment);
        whole->setMetadata(unaliasedMetadata, place->getMetadata(unaliasedMetadata));
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (members[i] != nullptr) {
                members[i]->replaceAllUsesWith(builder.CreateBitCast(
                    builder.CreateExtractElement(whole, i), members[i]->getType()));
            }
        }
    }
    for (llvm::Instruction* member : members) {
        if (member != nullptr) {
            member->eraseFromParent();
        }
    }
}

void joinAll(Neighbours& all) {
    while (!all.byOffset.empty()) {
        const auto [offset, first] = *all.byOffset.begin();
        std::uint64_t taken = all.bytes;
        for (std::uint64_t width =
                 std::min({alignmentOfAccess(*first), widestAccess, 4 * all.bytes});
             width > all.bytes && taken == all.bytes; width /= 2) {
            std::vector<llvm::Instruction*> members;
            for (std::uint64_t at = 0; at < width; at += all.bytes) {
                const auto member = all.byOffset.find(offset + static_cast<std::int64_t>(at));
                members.push_back(member != all.byOffset.end() ? member->second : nullptr);
            }
            // A load may leave out one of four. Local memory might end before the last of them.
            const bool mayLack = !all.stores && members.size() == 4 &&
                                 (all.space == Space::Global || members.back() != nullptr);
            if (std::ranges::count(members, nullptr) <= (mayLack ? 1 : 0)) {
                join(members, all, offset);
                taken = width;
            }
        }
        all.byOffset.erase(all.byOffset.begin(),
                           all.byOffset.lower_bound(offset + static_cast<std::int64_t>(taken)));
    }
}

/// The run that `access` could be a part of, if it is a plain access of one number.
std::optional<Neighbours> runFor(llvm::Instruction& access, const llvm::DataLayout& layout) {
    if (!isa<llvm::LoadInst, llvm::StoreInst>(access) || access.isVolatile() || access.isAtomic()) {
        return std::nullopt;
    }
    llvm::Type* type = accessedType(access);
    const Space space = spaceOf(pointerOf(access));
    if ((!type->isIntegerTy() && !type->isFloatingPointTy()) || space == Space::Private ||
        type->getScalarSizeInBits() % 8 != 0 || !std::has_single_bit(type->getScalarSizeInBits())) {
        return std::nullopt;
    }
    const Address address = addressOf(pointerOf(access), layout);
    return Neighbours{isa<llvm::StoreInst>(access),          space,
                      access.hasMetadata(unaliasedMetadata), address.base,
                      type->getScalarSizeInBits() / 8,       {{address.offset, &access}}};
}

/// Whether the accesses of `run` may not be moved past `other`.
bool ends(const Neighbours& run, const llvm::Instruction& other) {
    const llvm::Value* pointer = pointerOf(other);
    if (pointer == nullptr) {
        return other.mayReadOrWriteMemory();
    }
    return spaceOf(pointer) == run.space && !run.unaliased &&
           !other.hasMetadata(unaliasedMetadata) && (run.stores || !isa<llvm::LoadInst>(other));
}

void joinInBlock(llvm::BasicBlock& block) {
    constexpr std::size_t mostOpenRuns = 64;
    const llvm::DataLayout& layout = block.getModule()->getDataLayout();
    std::vector<Neighbours> open;
    std::vector<Neighbours> closed;
    for (llvm::Instruction& instruction : block) {
        std::optional<Neighbours> own = runFor(instruction, layout);
        for (auto run = open.begin(); run != open.end() && instruction.mayReadOrWriteMemory();) {
            const bool belongs = own && own->stores == run->stores && own->base == run->base &&
                                 own->bytes == run->bytes;
            if (belongs && run->byOffset.insert(*own->byOffset.begin()).second) {
                own.reset();
                ++run;
            } else if (ends(*run, instruction) || open.size() > mostOpenRuns) {
                closed.push_back(std::move(*run));
                run = open.erase(run);
            } else {
                ++run;
            }
        }
        if (own) {
            open.push_back(std::move(*own));
        }
    }
    llvm::append_range(closed, open);
    std::ranges::for_each(closed, joinAll);
}

} // namespace

void splitComponentStores(llvm::Function& kernel) {
    for (llvm::Instruction* instruction : instructionsOf(kernel)) {
        auto* store = dyn_cast<llvm::StoreInst>(instruction);
        const auto part = store != nullptr ? asComponentStore(*store) : std::nullopt;
        if (!part || privateVariableOf(store->getPointerOperand()) != nullptr) {
            continue;
        }
        llvm::IRBuilder<> builder(store);
        const std::uint64_t bytes = part->load->getType()->getScalarSizeInBits() / 8;
        for (std::uint32_t left = part->lanes; left != 0; left &= left - 1) {
            const auto lane = static_cast<std::uint64_t>(std::countr_zero(left));
            builder.CreateAlignedStore(builder.CreateExtractElement(store->getValueOperand(), lane),
                                       bytesOn(builder, store->getPointerOperand(), lane * bytes),
                                       llvm::commonAlignment(store->getAlign(), lane * bytes),
                                       store->isVolatile());
        }
        store->eraseFromParent();
    }
}

void expandCopies(llvm::Function& kernel) {
    for (llvm::Instruction* instruction : instructionsOf(kernel)) {
        auto* copy = dyn_cast<llvm::MemCpyInst>(instruction);
        const auto* length =
            copy != nullptr ? dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
        if (length == nullptr || length->getZExtValue() > longestExpandedCopy) {
            continue;
        }
        llvm::IRBuilder<> builder(copy);
        const llvm::Align from = copy->getSourceAlign().valueOrOne();
        const llvm::Align to = copy->getDestAlign().valueOrOne();
        const std::uint64_t bytes =
            std::min({from.value(), to.value(), std::uint64_t{4},
                      std::uint64_t{1} << std::countr_zero(length->getZExtValue() | 4)});
        llvm::Type* type = builder.getIntNTy(static_cast<unsigned>(8 * bytes));
        std::vector<llvm::Value*> parts;
        for (std::uint64_t at = 0; at < length->getZExtValue(); at += bytes) {
            parts.push_back(builder.CreateAlignedLoad(
                type, bytesOn(builder, copy->getRawSource(), at), llvm::commonAlignment(from, at)));
        }
        for (std::size_t i = 0; i < parts.size(); ++i) {
            builder.CreateAlignedStore(parts[i], bytesOn(builder, copy->getRawDest(), i * bytes),
                                       llvm::commonAlignment(to, i * bytes));
        }
        copy->eraseFromParent();
    }
}

void narrowLoads(llvm::Function& kernel) {
    for (llvm::Instruction* instruction : instructionsOf(kernel)) {
        auto* load = dyn_cast<llvm::LoadInst>(instruction);
        if (load == nullptr || !load->getType()->isVectorTy() || load->isVolatile()) {
            continue;
        }
        const unsigned lanes = lanesOf(load->getType());
        const std::uint32_t used = usedLanesOf(*load);
        if (2 * static_cast<unsigned>(std::popcount(used)) > lanes) {
            continue;
        }
        llvm::IRBuilder<> builder(load);
        const std::uint64_t bytes = load->getType()->getScalarSizeInBits() / 8;
        llvm::Value* value = llvm::Constant::getNullValue(load->getType());
        for (std::uint32_t left = used; left != 0; left &= left - 1) {
            const auto lane = static_cast<std::uint64_t>(std::countr_zero(left));
            value = builder.CreateInsertElement(
                value,
                builder.CreateAlignedLoad(load->getType()->getScalarType(),
                                          bytesOn(builder, load->getPointerOperand(), lane * bytes),
                                          llvm::commonAlignment(load->getAlign(), lane * bytes)),
                lane);
        }
        load->replaceAllUsesWith(value);
        load->eraseFromParent();
    }
}

void joinAccesses(llvm::Function& kernel) {
    for (llvm::BasicBlock& block : kernel) {
        joinInBlock(block);
    }
}

} // namespace gpulab::engine
