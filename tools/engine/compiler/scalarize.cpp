#include "engine/compiler/scalarize.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

namespace gpulab::engine {
namespace {

constexpr std::size_t mostMembers = 32;

bool isArrayOfScalars(const llvm::Value* pointer) {
    const llvm::Value* array = llvm::getUnderlyingObject(pointer);
    llvm::Type* type =
        isa<llvm::AllocaInst>(array)       ? cast<llvm::AllocaInst>(array)->getAllocatedType()
        : isa<llvm::GlobalVariable>(array) ? cast<llvm::GlobalVariable>(array)->getValueType()
                                           : nullptr;
    if (type == nullptr || !type->isArrayTy()) {
        return false;
    }
    while (type->isArrayTy()) {
        type = type->getArrayElementType();
    }
    return !type->isStructTy();
}

/// In `*(float4*)&tile[i] = v`, Clang goes by what it knows of `tile`, and a GPU by the type.
void alignAsType(llvm::MemTransferInst& copy) {
    const auto* length = dyn_cast<llvm::ConstantInt>(copy.getLength());
    const llvm::Align to = copy.getDestAlign().valueOrOne();
    const llvm::Align from = copy.getSourceAlign().valueOrOne();
    if (length == nullptr || length->getZExtValue() > 16 ||
        length->getZExtValue() != std::max(to, from).value()) {
        return;
    }
    if (to < from && to > 1 && isArrayOfScalars(copy.getRawDest())) {
        copy.setDestAlignment(from);
    } else if (from < to && from > 1 && isArrayOfScalars(copy.getRawSource())) {
        copy.setSourceAlignment(to);
    }
}

/// If `variable` only ever holds one address of another, its loads become that address.
bool forwardAddress(llvm::AllocaInst& variable, const llvm::DominatorTree& dominators) {
    if (!variable.getAllocatedType()->isPointerTy() || !llvm::isAllocaPromotable(&variable)) {
        return false;
    }
    const auto isStore = [](const llvm::User* user) { return isa<llvm::StoreInst>(user); };
    if (llvm::count_if(variable.users(), isStore) != 1) {
        return false;
    }
    auto* store = cast<llvm::StoreInst>(*llvm::find_if(variable.users(), isStore));
    llvm::Value* address = store->getValueOperand();
    const bool comesFirst = llvm::all_of(variable.users(), [&](llvm::User* user) {
        return isa<llvm::LoadInst>(user) ? dominators.dominates(store, cast<llvm::LoadInst>(user))
                                         : user->use_empty();
    });
    if (!comesFirst || privateVariableOf(address) == nullptr) {
        return false;
    }
    for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
        if (isa<llvm::LoadInst>(user)) {
            user->replaceAllUsesWith(address);
        }
        cast<llvm::Instruction>(user)->eraseFromParent();
    }
    variable.eraseFromParent();
    return true;
}

/// Gives each member of one variable a variable of its own.
class Splitter {
public:
    explicit Splitter(llvm::AllocaInst& whole)
        : whole_(whole), layout_(whole.getModule()->getDataLayout()) {}

    bool run() {
        llvm::Type* type = whole_.getAllocatedType();
        const bool isPlain = !type->isAggregateType() && llvm::isAllocaPromotable(&whole_);
        if (isPlain || type->isArrayTy() || !listMembers(type, 0) || !listUses(whole_, 0)) {
            return false;
        }
        for (auto& [offset, member] : members_) {
            member.variable = llvm::IRBuilder<>(&whole_).CreateAlloca(member.type);
            rememberName(*member.variable, sourceNameOf(whole_));
        }
        for (const Use& use : uses_) {
            rewrite(use);
            use.user->eraseFromParent();
        }
        for (llvm::Instruction* step : llvm::reverse(steps_)) {
            step->eraseFromParent();
        }
        whole_.eraseFromParent();
        return true;
    }

private:
    struct Member {
        llvm::Type* type;
        std::uint64_t bytes;
        llvm::AllocaInst* variable = nullptr;
    };
    using Members = std::map<std::uint64_t, Member>; ///< By offset.
    using Range = llvm::iterator_range<Members::iterator>;

    struct Use {
        llvm::Instruction* user;
        unsigned operand;
        std::uint64_t offset, bytes;
    };

    bool listMembers(llvm::Type* type, std::uint64_t offset) {
        if (auto* record = dyn_cast<llvm::StructType>(type)) {
            // What is padding to one member of a union is data to another.
            bool fits = !record->hasName() || record->getName().substr(0, 6) != "union.";
            for (unsigned i = 0; fits && i < record->getNumElements(); ++i) {
                const std::uint64_t at = layout_.getStructLayout(record)->getElementOffset(i);
                fits = listMembers(record->getElementType(i), offset + at);
            }
            return fits;
        }
        if (type->isArrayTy()) {
            const std::uint64_t stride = layout_.getTypeAllocSize(type->getArrayElementType());
            bool fits = type->getArrayNumElements() <= mostMembers;
            for (std::uint64_t i = 0; fits && i < type->getArrayNumElements(); ++i) {
                fits = listMembers(type->getArrayElementType(), offset + i * stride);
            }
            return fits;
        }
        members_.emplace(offset, Member{type, layout_.getTypeStoreSize(type)});
        return members_.size() <= mostMembers && !type->isVectorTy();
    }

    Range within(const Use& use) {
        return {members_.lower_bound(use.offset), members_.lower_bound(use.offset + use.bytes)};
    }

    bool isOneMember(std::uint64_t offset, llvm::Type* type) const {
        const auto member = members_.find(offset);
        return member != members_.end() && llvm::CastInst::isBitCastable(type, member->second.type);
    }

    bool isWholeMembers(const Use& use) const {
        const auto cutsMember = [&](std::uint64_t at) {
            return llvm::any_of(members_, [&](const auto& member) {
                return member.first < at && at < member.first + member.second.bytes;
            });
        };
        const std::uint64_t size = layout_.getTypeAllocSize(whole_.getAllocatedType());
        return use.offset <= size && use.bytes <= size - use.offset && !cutsMember(use.offset) &&
               !cutsMember(use.offset + use.bytes);
    }

    static llvm::Value* otherEnd(const Use& use) { return use.user->getOperand(1 - use.operand); }

    static llvm::Align alignmentOfOtherEnd(const Use& use) {
        return cast<llvm::CallInst>(use.user)->getParamAlign(1 - use.operand).valueOrOne();
    }

    /// Whether a GPU would make a copy to or from its memory with accesses wider than the members.
    bool isWide(const Use& use) {
        return privateVariableOf(otherEnd(use)) == nullptr &&
               llvm::all_of(within(use), [&](const auto& member) {
                   return member.second.bytes < alignmentOfOtherEnd(use).value();
               });
    }

    /// The one vector that a wide copy moves, or null.
    llvm::Type* vectorOf(const Use& use) {
        const Range members = within(use);
        const auto count = static_cast<unsigned>(std::distance(members.begin(), members.end()));
        if (count < 2 ||
            use.bytes > std::min<std::uint64_t>(alignmentOfOtherEnd(use).value(), 16)) {
            return nullptr;
        }
        const Member& first = members.begin()->second;
        const bool areAlike = llvm::all_of(
            members, [&](const auto& member) { return member.second.type == first.type; });
        return areAlike && count * first.bytes == use.bytes && !first.type->isPointerTy()
                   ? llvm::FixedVectorType::get(first.type, count)
                   : nullptr;
    }

    bool canRewrite(Use& use) {
        if (const auto* load = dyn_cast<llvm::LoadInst>(use.user)) {
            return isOneMember(use.offset, load->getType());
        }
        if (isa<llvm::StoreInst>(use.user)) {
            return use.operand == 1 && isOneMember(use.offset, use.user->getOperand(0)->getType());
        }
        const auto* block = dyn_cast<llvm::MemIntrinsic>(use.user);
        if (block == nullptr || !isa<llvm::ConstantInt>(block->getLength())) {
            return use.user->isLifetimeStartOrEnd();
        }
        use.bytes = cast<llvm::ConstantInt>(block->getLength())->getZExtValue();
        if (const auto* fill = dyn_cast<llvm::MemSetInst>(block)) {
            const auto* value = dyn_cast<llvm::Constant>(fill->getValue());
            return isWholeMembers(use) && value != nullptr && value->isNullValue();
        }
        return isWholeMembers(use) && privateVariableOf(otherEnd(use)) != &whole_ &&
               (!isWide(use) || vectorOf(use) != nullptr);
    }

    bool listUses(llvm::Value& pointer, std::uint64_t offset) {
        return llvm::all_of(pointer.uses(), [&](llvm::Use& use) {
            auto* user = cast<llvm::Instruction>(use.getUser());
            if (auto* step = dyn_cast<llvm::GetElementPtrInst>(user)) {
                llvm::APInt distance(64, 0);
                steps_.push_back(step);
                const bool indexesArray = step->getSourceElementType()->isArrayTy() &&
                                          step->getNumIndices() == 2 &&
                                          step->hasAllConstantIndices();
                if (indexesArray && cast<llvm::ConstantInt>(step->getOperand(2))->getZExtValue() >=
                                        step->getSourceElementType()->getArrayNumElements()) {
                    return false;
                }
                return step->accumulateConstantOffset(layout_, distance) &&
                       listUses(*step, offset + distance.getZExtValue());
            }
            return canRewrite(uses_.emplace_back(Use{user, use.getOperandNo(), offset, 0}));
        });
    }

    void rewrite(const Use& use) {
        llvm::IRBuilder<> builder(use.user);
        if (isa<llvm::LoadInst>(use.user)) {
            const Member& member = members_.at(use.offset);
            use.user->replaceAllUsesWith(builder.CreateBitCast(
                builder.CreateLoad(member.type, member.variable), use.user->getType()));
        } else if (isa<llvm::StoreInst>(use.user)) {
            const Member& member = members_.at(use.offset);
            builder.CreateStore(builder.CreateBitCast(use.user->getOperand(0), member.type),
                                member.variable);
        } else if (isa<llvm::MemSetInst>(use.user)) {
            for (const auto& [offset, member] : within(use)) {
                builder.CreateStore(llvm::Constant::getNullValue(member.type), member.variable);
            }
        } else if (isa<llvm::MemTransferInst>(use.user)) {
            isWide(use) ? copyVector(use, builder) : copyMembers(use, builder);
        } else {
            for (const auto& [offset, member] : members_) {
                builder.CreateLifetimeStart(member.variable);
            }
        }
    }

    static llvm::Instruction* asCopy(llvm::Instruction* access) {
        access->setMetadata(copyMetadata, textNode(access->getContext(), ""));
        return access;
    }

    void copyMembers(const Use& use, llvm::IRBuilder<>& builder) {
        for (const auto& [offset, member] : within(use)) {
            const std::uint64_t at = offset - use.offset;
            llvm::Value* other = builder.CreateConstGEP1_64(builder.getInt8Ty(), otherEnd(use), at);
            const llvm::Align alignment = llvm::commonAlignment(alignmentOfOtherEnd(use), at);
            if (use.operand == 0) {
                builder.CreateStore(
                    asCopy(builder.CreateAlignedLoad(member.type, other, alignment)),
                    member.variable);
            } else {
                asCopy(builder.CreateAlignedStore(
                    asCopy(builder.CreateLoad(member.type, member.variable)), other, alignment));
            }
        }
    }

    void copyVector(const Use& use, llvm::IRBuilder<>& builder) {
        llvm::Type* type = vectorOf(use);
        const llvm::Align alignment = std::min(alignmentOfOtherEnd(use), llvm::Align(16));
        llvm::Value* vector = llvm::Constant::getNullValue(type);
        if (use.operand == 0) {
            vector = builder.CreateAlignedLoad(type, otherEnd(use), alignment);
        }
        std::uint64_t lane = 0;
        for (const auto& [offset, member] : within(use)) {
            if (use.operand == 0) {
                builder.CreateStore(builder.CreateExtractElement(vector, lane++), member.variable);
            } else {
                vector = builder.CreateInsertElement(
                    vector, asCopy(builder.CreateLoad(member.type, member.variable)), lane++);
            }
        }
        if (use.operand != 0) {
            asCopy(builder.CreateAlignedStore(vector, otherEnd(use), alignment));
        }
    }

    llvm::AllocaInst& whole_;
    const llvm::DataLayout& layout_;
    Members members_;
    std::vector<Use> uses_;
    std::vector<llvm::Instruction*> steps_; ///< Each after the one that it starts from.
};

/// Returns whether `change` has changed any variable.
bool changeVariables(llvm::Function& function, const auto& change) {
    std::vector<llvm::AllocaInst*> variables;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
        if (auto* variable = dyn_cast<llvm::AllocaInst>(&instruction)) {
            variables.push_back(variable);
        }
    }
    return llvm::count_if(variables, [&](auto* variable) { return change(*variable); }) > 0;
}

} // namespace

void scalarize(llvm::Function& function) {
    for (llvm::Instruction* instruction : instructionsOf(function)) {
        if (auto* copy = dyn_cast<llvm::MemTransferInst>(instruction)) {
            alignAsType(*copy);
        }
    }
    const llvm::DominatorTree dominators(function);
    const auto forward = [&](llvm::AllocaInst& one) { return forwardAddress(one, dominators); };
    const auto split = [](llvm::AllocaInst& one) { return Splitter(one).run(); };
    while (changeVariables(function, forward) || changeVariables(function, split)) {
    }
}

} // namespace gpulab::engine
