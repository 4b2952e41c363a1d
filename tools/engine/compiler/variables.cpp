#include "engine/compiler/variables.h"

#include "engine/compiler/abi.h"
#include "engine/compiler/compiler.h"
#include "engine/compiler/signature.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gpulab::engine {
namespace {

constexpr std::uint64_t largestVariable = 16 << 20;

llvm::Constant* addVariable(Kernel& kernel, const llvm::Value& owner, llvm::Type* type, Space space,
                            llvm::Align alignment, const llvm::Module& module) {
    Variable variable{sourceNameOf(owner), space, allocatedBytes(type, module)};
    if (variable.bytes > largestVariable) {
        throw Unsupported("its array `" + variable.name + "` has " +
                          std::to_string(variable.bytes) +
                          " bytes, which no GPU has room for; keep it in a buffer");
    }
    while (type->isArrayTy()) {
        type = type->getArrayElementType();
    }
    variable.elementBytes = static_cast<std::uint32_t>(allocatedBytes(type, module));
    variable.alignment = static_cast<std::uint32_t>(alignment.value());
    const std::uint64_t region =
        firstParameterRegion + kernel.signature.parameters.size() + kernel.variables.size();
    kernel.variables.push_back(std::move(variable));
    return llvm::ConstantExpr::getIntToPtr(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()),
                               addressOfRegion(region)),
        owner.getType());
}

/// `value`'s pointers have been made numbers. `to` holds zeros.
void writeConstant(const llvm::Constant* value, char* to, const llvm::DataLayout& layout) {
    llvm::Type* type = value->getType();
    const auto writeBits = [&](const llvm::APInt& bits) {
        std::memcpy(to, bits.getRawData(), layout.getTypeStoreSize(type));
    };
    if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(value)) {
        llvm::copy(data->getRawDataValues(), to);
    } else if (const auto* integer = dyn_cast<llvm::ConstantInt>(value)) {
        writeBits(integer->getValue());
    } else if (const auto* real = dyn_cast<llvm::ConstantFP>(value)) {
        writeBits(real->getValueAPF().bitcastToAPInt());
    } else if (isa<llvm::ConstantAggregate>(value)) {
        auto* record = dyn_cast<llvm::StructType>(type);
        for (unsigned i = 0; i < value->getNumOperands(); ++i) {
            const llvm::Constant* part = value->getAggregateElement(i);
            const std::uint64_t stride = layout.getTypeAllocSize(part->getType());
            writeConstant(
                part,
                to + (record != nullptr
                          ? std::uint64_t{layout.getStructLayout(record)->getElementOffset(i)}
                          : i * stride),
                layout);
        }
    } else if (type->isPointerTy() && isa<llvm::ConstantExpr>(value)) {
        llvm::APInt offset(64, 0);
        const auto* base = dyn_cast<llvm::ConstantExpr>(
            value->stripAndAccumulateConstantOffsets(layout, offset, true));
        if (base != nullptr && isa<llvm::ConstantInt>(base->getOperand(0))) {
            writeBits(offset + cast<llvm::ConstantInt>(base->getOperand(0))->getZExtValue());
        }
    } else if (!value->isNullValue() && !isa<llvm::UndefValue>(value)) {
        throw Unsupported("a constant's initial value is made from an address");
    }
}

} // namespace

void placeVariables(Structure& structure, const std::vector<llvm::AllocaInst*>& unchecked) {
    llvm::Function& function = structure.function();
    const llvm::Module& module = *function.getParent();
    Kernel& kernel = structure.kernel();
    const llvm::DenseSet<llvm::AllocaInst*> kept(unchecked.begin(), unchecked.end());

    // A built-in that runs unchecked may share a table with one that was inlined, so only this
    // function's uses change.
    llvm::ValueToValueMapTy addresses;
    const std::vector<llvm::GlobalVariable*> globals = globalsUsedBy(function);
    for (llvm::GlobalVariable* global : globals) {
        addresses[global] =
            addVariable(kernel, *global, global->getValueType(),
                        global->getAddressSpace() == localSpace ? Space::Local : Space::Constant,
                        global->getAlign().valueOrOne(), module);
    }
    for (std::size_t i = 0; i < globals.size(); ++i) {
        if (Variable& variable = kernel.variables[i]; variable.space == Space::Constant) {
            variable.initialValue.resize(variable.bytes);
            writeConstant(llvm::MapValue(globals[i]->getInitializer(), addresses),
                          variable.initialValue.data(), module.getDataLayout());
        }
    }
    for (llvm::Instruction* instruction : instructionsOf(function)) {
        if (auto* slot = dyn_cast<llvm::AllocaInst>(instruction);
            slot != nullptr && !kept.contains(slot)) {
            slot->replaceAllUsesWith(addVariable(kernel, *slot, slot->getAllocatedType(),
                                                 Space::Private, slot->getAlign(), module));
            slot->eraseFromParent();
            continue;
        }
        for (llvm::Use& operand : instruction->operands()) {
            if (isa<llvm::Constant>(operand) && !isa<llvm::ConstantData>(operand)) {
                operand.set(llvm::MapValue(operand, addresses));
            }
        }
    }
}

} // namespace gpulab::engine
