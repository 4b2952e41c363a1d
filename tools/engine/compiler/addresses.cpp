#include "engine/compiler/addresses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include <bit>
#include <map>

namespace gpulab::engine {
namespace {

/// What a compiler can give an array of local memory that it lays out itself.
constexpr unsigned zerosOfLocalArray = 4;

/// A sum of multiples of values, and a constant. All wrap round.
struct LinearForm {
    llvm::MapVector<llvm::Value*, std::uint64_t> terms;
    std::uint64_t constant = 0;
};

class AddressFormer {
public:
    explicit AddressFormer(llvm::Function& kernel)
        : layout_(kernel.getParent()->getDataLayout()), dominators_(kernel), loops_(dominators_) {
        for (llvm::Argument& argument : kernel.args()) {
            order_.try_emplace(&argument, order_.size());
        }
        for (llvm::Instruction* instruction : instructionsOf(kernel)) {
            order_.try_emplace(instruction, order_.size());
        }
    }

    void form(llvm::Instruction& access) {
        llvm::Value* const pointer = pointerOf(access);
        LinearForm offset;
        llvm::Value* array = pointer;
        while (auto* step = dyn_cast<llvm::GEPOperator>(array)) {
            addStep(*step, offset);
            array = step->getPointerOperand();
        }
        std::vector terms(offset.terms.begin(), offset.terms.end());
        std::erase_if(terms, [](const auto& term) { return term.second == 0; });
        std::ranges::sort(terms, {}, [&](const auto& term) { return rankOf(term.first); });

        llvm::IRBuilder<> builder(&access);
        unsigned zeros = alignmentZerosOf(array);
        llvm::Value* address = array;
        for (const auto& [value, factor] : terms) {
            const unsigned own = llvm::computeKnownBits(value, layout_).countMinTrailingZeros();
            zeros = std::min(zeros, own + static_cast<unsigned>(std::countr_zero(factor)));
            address = sumFor(access, address, value, factor);
        }
        if (offset.constant != 0) {
            zeros = std::min(zeros, static_cast<unsigned>(std::countr_zero(offset.constant)));
            address =
                builder.CreateGEP(builder.getInt8Ty(), address, builder.getInt64(offset.constant));
        }
        access.setOperand(isa<llvm::StoreInst>(access) ? 1 : 0, address);
        const llvm::Align proven(1ULL << zeros);
        if (auto* load = dyn_cast<llvm::LoadInst>(&access)) {
            load->setAlignment(std::max(load->getAlign(), proven));
        } else if (auto* store = dyn_cast<llvm::StoreInst>(&access)) {
            store->setAlignment(std::max(store->getAlign(), proven));
        }
    }

private:
    /// Nothing is known of where a pointer from the host leads, but for local memory.
    static unsigned alignmentZerosOf(llvm::Value* array) {
        const llvm::Value* start = array->stripPointerCasts();
        const bool isArray = isa<llvm::GlobalVariable, llvm::Argument>(start);
        return isArray && spaceOf(start) == Space::Local ? zerosOfLocalArray : 0;
    }

    /// `address` plus `value` times `factor`. It is made once, where all its accesses can have it.
    llvm::Value* sumFor(llvm::Instruction& access, llvm::Value* address, llvm::Value* value,
                        std::uint64_t factor) {
        std::vector<llvm::Instruction*>& steps = sums_[{address, value, factor}];
        if (steps.empty()) {
            llvm::IRBuilder<llvm::NoFolder> builder(&access);
            llvm::Value* wide = builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
            llvm::Value* product = builder.CreateMul(wide, builder.getInt64(factor));
            for (llvm::Value* step :
                 {wide, product, builder.CreateGEP(builder.getInt8Ty(), address, product)}) {
                if (step != value) {
                    steps.push_back(cast<llvm::Instruction>(step));
                }
            }
        } else if (!dominators_.dominates(steps.back(), &access)) {
            llvm::BasicBlock* common = dominators_.findNearestCommonDominator(
                steps.back()->getParent(), access.getParent());
            for (llvm::Instruction* step : steps) {
                step->moveBefore(*common, common->getTerminator()->getIterator());
            }
        }
        return steps.back();
    }

    std::pair<unsigned, std::size_t> rankOf(const llvm::Value* value) const {
        const auto* instruction = dyn_cast<llvm::Instruction>(value);
        return {instruction != nullptr ? loops_.getLoopDepth(instruction->getParent()) : 0,
                order_.lookup(value)};
    }

    void addStep(llvm::GEPOperator& step, LinearForm& sum) {
        for (auto at = llvm::gep_type_begin(step); at != llvm::gep_type_end(step); ++at) {
            if (llvm::StructType* record = at.getStructTypeOrNull()) {
                const auto member = cast<llvm::ConstantInt>(at.getOperand())->getZExtValue();
                sum.constant += layout_.getStructLayout(record)->getElementOffset(
                    static_cast<unsigned>(member));
            } else {
                addExtended(at.getOperand(), layout_.getTypeAllocSize(at.getIndexedType()), sum, 0);
            }
        }
    }

    /// An index of 32 bits is taken to lie between -2^31 and 2^31, whatever its type.
    void addExtended(llvm::Value* index, std::uint64_t factor, LinearForm& sum, int depth) {
        if (index->getType()->isIntegerTy(64)) {
            return add(index, factor, sum, depth);
        }
        if (!index->getType()->isIntegerTy(32)) {
            sum.terms[index] += factor;
            return;
        }
        LinearForm narrow;
        add(index, 1, narrow, depth);
        const auto extended = [](std::uint64_t low) {
            return static_cast<std::uint64_t>(static_cast<std::int32_t>(low));
        };
        for (const auto& [value, own] : narrow.terms) {
            sum.terms[value] += factor * extended(own);
        }
        sum.constant += factor * extended(narrow.constant);
    }

    bool addsUp(const llvm::Instruction& operation) const {
        const auto zerosOf = [&](unsigned i) {
            return llvm::computeKnownBits(operation.getOperand(i), layout_).Zero;
        };
        return operation.getOpcode() == llvm::Instruction::Add ||
               (operation.getOpcode() == llvm::Instruction::Or &&
                (zerosOf(0) | zerosOf(1)).isAllOnes());
    }

    void add(llvm::Value* value, std::uint64_t factor, LinearForm& sum, int depth) {
        constexpr int deepest = 10;
        if (const auto* number = dyn_cast<llvm::ConstantInt>(value)) {
            sum.constant += factor * static_cast<std::uint64_t>(number->getSExtValue());
            return;
        }
        auto* operation = depth < deepest ? dyn_cast<llvm::Instruction>(value) : nullptr;
        const unsigned code = operation != nullptr ? operation->getOpcode() : 0;
        const auto* by = operation != nullptr && operation->isBinaryOp()
                             ? dyn_cast<llvm::ConstantInt>(operation->getOperand(1))
                             : nullptr;
        if (operation != nullptr && (code == llvm::Instruction::Sub || addsUp(*operation))) {
            add(operation->getOperand(0), factor, sum, depth + 1);
            add(operation->getOperand(1), code == llvm::Instruction::Sub ? -factor : factor, sum,
                depth + 1);
        } else if (by != nullptr && code == llvm::Instruction::Mul) {
            add(operation->getOperand(0), factor * by->getZExtValue(), sum, depth + 1);
        } else if (by != nullptr && code == llvm::Instruction::Shl && by->getZExtValue() < 64) {
            add(operation->getOperand(0), factor << by->getZExtValue(), sum, depth + 1);
        } else if ((code == llvm::Instruction::SExt || code == llvm::Instruction::ZExt) &&
                   operation->getOperand(0)->getType()->isIntegerTy(32)) {
            addExtended(operation->getOperand(0), factor, sum, depth + 1);
        } else {
            sum.terms[value] += factor;
        }
    }

    const llvm::DataLayout& layout_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    llvm::DenseMap<const llvm::Value*, std::size_t> order_;
    std::map<std::tuple<llvm::Value*, llvm::Value*, std::uint64_t>, std::vector<llvm::Instruction*>>
        sums_;
};

} // namespace

llvm::Value* pointerOf(const llvm::Instruction& access) {
    if (isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access)) {
        return access.getOperand(0);
    }
    return isa<llvm::StoreInst>(access) ? access.getOperand(1) : nullptr;
}

Space spaceOf(const llvm::Value* pointer) {
    const auto spaceOfObject = [](const llvm::Value* object) {
        const unsigned number = object->getType()->getPointerAddressSpace();
        const auto* variable = dyn_cast<llvm::GlobalVariable>(object);
        const auto* argument = dyn_cast<llvm::Argument>(object);
        if (isa<llvm::AllocaInst>(object) || (argument != nullptr && argument->hasByValAttr())) {
            return Space::Private;
        }
        if (number == constantSpace || (variable != nullptr && variable->isConstant())) {
            return Space::Constant;
        }
        return number == localSpace ? Space::Local : Space::Global;
    };
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    const Space first = objects.empty() ? Space::Global : spaceOfObject(objects.front());
    return llvm::all_of(objects, [&](auto* object) { return spaceOfObject(object) == first; })
               ? first
               : Space::Global;
}

Address addressOf(llvm::Value* pointer, const llvm::DataLayout& layout) {
    llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
    return {base, offset.getSExtValue()};
}

void formAddresses(llvm::Function& kernel) {
    AddressFormer former(kernel);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
        for (llvm::Instruction& access : *block) {
            if (pointerOf(access) != nullptr) {
                former.form(access);
            }
        }
    }
}

} // namespace gpulab::engine
