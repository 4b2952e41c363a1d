#include "engine/compiler/variables.h"

#include "engine/compiler/abi.h"
#include "engine/compiler/compiler.h"
#include "engine/compiler/cuda_units.h"
#include "engine/compiler/signature.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gpulab::engine {
namespace {

constexpr std::uint64_t largestVariable = 16 << 20;

constexpr std::uint64_t largestDeviceVariable = 1ULL << 31, mostConstantBytes = 64 << 10;

/// What CUDA's compiler gives private arrays and dynamic shared memory, whatever their types.
constexpr std::uint32_t vectorAlignment = 16;

llvm::Constant* pointerTo(std::uint64_t address, const llvm::Value& owner) {
    return llvm::ConstantExpr::getIntToPtr(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(owner.getContext()), address),
        owner.getType());
}

std::uint32_t elementBytesOf(llvm::Type* type, const llvm::Module& module) {
    while (type->isArrayTy()) {
        type = type->getArrayElementType();
    }
    return static_cast<std::uint32_t>(allocatedBytes(type, module));
}

std::uint64_t addressOfVariable(const Kernel& kernel, std::size_t index) {
    return addressOfRegion(firstParameterRegion + kernel.signature.parameters.size() + index);
}

llvm::Constant* addVariable(Kernel& kernel, const llvm::Value& owner, llvm::Type* type, Space space,
                            llvm::Align alignment, const llvm::Module& module) {
    Variable variable{sourceNameOf(owner), space, allocatedBytes(type, module)};
    if (variable.bytes > largestVariable) {
        throw Unsupported("its array `" + variable.name + "` has " +
                          std::to_string(variable.bytes) +
                          " bytes, which no GPU has room for; keep it in a buffer");
    }
    variable.elementBytes = elementBytesOf(type, module);
    for (llvm::Type* part = type; part->isArrayTy(); part = part->getArrayElementType()) {
        variable.shape.push_back(part->getArrayNumElements());
    }
    variable.alignment = static_cast<std::uint32_t>(alignment.value());
    if (kernel.language == Language::Cuda && space == Space::Private) {
        variable.alignment = std::max(variable.alignment, vectorAlignment);
    }
    kernel.variables.push_back(std::move(variable));
    return pointerTo(addressOfVariable(kernel, kernel.variables.size() - 1), owner);
}

/// All arrays that are `extern __shared__` begin at one address.
llvm::Constant* dynamicVariable(Kernel& kernel, const llvm::GlobalVariable& array) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find_if(kernel.variables, &Variable::isDynamic) - kernel.variables.begin());
    if (index == kernel.variables.size()) {
        kernel.variables.push_back({.name = sourceNameOf(array),
                                    .space = Space::Local,
                                    .alignment = 8 * vectorAlignment,
                                    .isDynamic = true});
    }
    return pointerTo(addressOfVariable(kernel, index), array);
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

std::vector<DeviceVariable> placeDeviceVariables(llvm::Module& program) {
    constexpr std::uint64_t unit = 1 << 24, gap = 65 * unit;
    std::vector<DeviceVariable> variables;
    std::vector<const llvm::Constant*> initialValues;
    llvm::ValueToValueMapTy addresses;
    std::uint64_t next = firstDeviceAddress + gap;
    for (llvm::GlobalVariable& global : program.globals()) {
        if (!global.hasAttribute(userAttribute) || global.getAddressSpace() == localSpace) {
            continue;
        }
        using Kind = DeviceVariable::Kind;
        const bool isConstant = global.isConstant() || global.getAddressSpace() == constantSpace;
        const DeviceVariable& variable = variables.emplace_back(
            DeviceVariable{.kind = isManaged(global) ? Kind::Managed
                                                     : (isConstant ? Kind::Constant : Kind::Device),
                           .symbol = global.getName().str(),
                           .name = sourceNameOf(global),
                           .address = next,
                           .bytes = allocatedBytes(global.getValueType(), program),
                           .elementBytes = elementBytesOf(global.getValueType(), program)});
        const bool isInConstantMemory =
            global.getAddressSpace() == constantSpace && global.isExternallyInitialized();
        const std::uint64_t room = isInConstantMemory ? mostConstantBytes : largestDeviceVariable;
        if (variable.bytes > room) {
            throw Unsupported("error: `" + variable.name + "` has " +
                              std::to_string(variable.bytes) + " bytes, and there is room for " +
                              std::to_string(room) + "; allocate it with cudaMalloc");
        }
        global.setMetadata(addressMetadata, textNode(program.getContext(), std::to_string(next)));
        addresses[&global] = pointerTo(next, global);
        initialValues.push_back(global.getInitializer());
        next += llvm::alignTo(variable.bytes, unit) + gap;
        if (next >= firstHeapAddress) {
            throw Unsupported("error: the device code has too many variables and strings");
        }
    }
    for (std::size_t i = 0; i < variables.size(); ++i) {
        if (!initialValues[i]->isNullValue() && !isa<llvm::UndefValue>(initialValues[i])) {
            variables[i].initialValue.resize(variables[i].bytes);
            writeConstant(llvm::MapValue(initialValues[i], addresses),
                          variables[i].initialValue.data(), program.getDataLayout());
        }
    }
    return variables;
}

std::uint64_t deviceAddressOf(const llvm::GlobalVariable& variable) {
    return std::strtoull(textOf(variable.getMetadata(addressMetadata)).c_str(), nullptr, 10);
}

void placeVariables(Structure& structure, const std::vector<llvm::AllocaInst*>& unchecked) {
    llvm::Function& function = structure.function();
    const llvm::Module& module = *function.getParent();
    Kernel& kernel = structure.kernel();
    const llvm::DenseSet<llvm::AllocaInst*> kept(unchecked.begin(), unchecked.end());

    // A built-in that runs unchecked may share a table with one that was inlined, so only this
    // function's uses change.
    llvm::ValueToValueMapTy addresses;
    std::vector<std::pair<std::size_t, const llvm::Constant*>> constants;
    for (llvm::GlobalVariable* global : globalsUsedBy(function)) {
        const Space space =
            global->getAddressSpace() == localSpace ? Space::Local : Space::Constant;
        if (const std::uint64_t address = deviceAddressOf(*global); address != 0) {
            addresses[global] = pointerTo(address, *global);
        } else if (global->isDeclaration()) {
            addresses[global] = dynamicVariable(kernel, *global);
        } else {
            if (space == Space::Constant) {
                constants.emplace_back(kernel.variables.size(), global->getInitializer());
            }
            addresses[global] = addVariable(kernel, *global, global->getValueType(), space,
                                            global->getAlign().valueOrOne(), module);
        }
    }
    for (const auto& [index, value] : constants) {
        Variable& variable = kernel.variables[index];
        variable.initialValue.resize(variable.bytes);
        writeConstant(llvm::MapValue(value, addresses), variable.initialValue.data(),
                      module.getDataLayout());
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
