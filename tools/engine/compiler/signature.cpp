#include "engine/compiler/signature.h"

#include "engine/compiler/cuda_units.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace gpulab::engine {
namespace {

using Globals = llvm::SetVector<llvm::GlobalVariable*>;

void collectGlobals(llvm::Value* value, Globals& globals) {
    auto* constant = dyn_cast<llvm::Constant>(value);
    if (constant == nullptr || isa<llvm::Function>(constant)) {
        return;
    }
    auto* variable = dyn_cast<llvm::GlobalVariable>(constant);
    if (variable == nullptr || globals.insert(variable)) {
        for (llvm::Value* operand : constant->operand_values()) {
            collectGlobals(operand, globals);
        }
    }
}

std::string argumentText(const llvm::Function& kernel, const char* list, unsigned index) {
    const llvm::MDNode* node = kernel.getMetadata(list);
    const auto* text = node != nullptr && index < node->getNumOperands()
                           ? dyn_cast<llvm::MDString>(node->getOperand(index))
                           : nullptr;
    return text != nullptr ? text->getString().str() : "";
}

KernelParameter parameterOf(const llvm::Argument& argument) {
    const llvm::Function& kernel = *argument.getParent();
    const auto text = [&](const char* list) {
        return argumentText(kernel, list, argument.getArgNo());
    };
    KernelParameter parameter{.name = text("kernel_arg_name"),
                              .type = text("kernel_arg_type"),
                              .qualifiers = text("kernel_arg_type_qual"),
                              .access = text("kernel_arg_access_qual")};
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    if (text("kernel_arg_base_type") == "sampler_t") {
        parameter.kind = ParameterKind::Sampler;
    } else if (parameter.access != "none") {
        parameter.kind = ParameterKind::Image;
    } else if (!type->isPointerTy()) {
        parameter.bytes = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(allocatedBytes(type, *kernel.getParent()), none));
    } else {
        const unsigned space = type->getPointerAddressSpace();
        parameter.kind = space == localSpace      ? ParameterKind::Local
                         : space == constantSpace ? ParameterKind::Constant
                                                  : ParameterKind::Global;
    }
    return parameter;
}

KernelParameter cudaParameterOf(const llvm::Argument& argument) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const std::uint64_t bytes = allocatedBytes(type, *argument.getParent()->getParent());
    return {.name = argument.getName().str(),
            .type = type->isPointerTy() ? "*" : "",
            .bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, none))};
}

std::vector<std::uint64_t> sizesIn(const llvm::Function& kernel, const char* attribute) {
    std::vector<std::uint64_t> sizes;
    if (const llvm::MDNode* node = kernel.getMetadata(attribute)) {
        for (const llvm::MDOperand& size : node->operands()) {
            sizes.push_back(llvm::mdconst::extract<llvm::ConstantInt>(size)->getZExtValue());
        }
    }
    return sizes;
}

std::string attributesOf(const llvm::Function& kernel) {
    std::string text;
    for (const char* attribute : {"reqd_work_group_size", "work_group_size_hint"}) {
        if (const auto sizes = sizesIn(kernel, attribute); sizes.size() == 3) {
            text += (text.empty() ? "" : " ") + std::string(attribute) + "(" +
                    std::to_string(sizes[0]) + "," + std::to_string(sizes[1]) + "," +
                    std::to_string(sizes[2]) + ")";
        }
    }
    return text;
}

/// Whether it is one such as atomicAdd_system or __threadfence_system.
bool isForSystem(const llvm::Function& function) {
    const llvm::DISubprogram* source = function.getSubprogram();
    const std::string name = source != nullptr ? source->getName().str() : "";
    return name.ends_with("_system") && (name.starts_with("atomic") || name.starts_with("__"));
}

void addMemory(llvm::Function& kernel, KernelSignature& signature) {
    const llvm::Module& module = *kernel.getParent();
    llvm::SetVector<llvm::Function*> functions;
    functions.insert(&kernel);
    Globals globals;
    for (std::size_t i = 0; i < functions.size(); ++i) { // It grows.
        for (llvm::Instruction& instruction : llvm::instructions(*functions[i])) {
            const auto* call = dyn_cast<llvm::CallInst>(&instruction);
            const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction);
            if (call != nullptr && builtinCalledBy(*call).empty()) {
                functions.insert(call->getCalledFunction());
                signature.worksWithHost |= isForSystem(*call->getCalledFunction());
            } else if (slot != nullptr && slot->getAllocatedType()->isAggregateType()) {
                signature.privateBytes += allocatedBytes(slot->getAllocatedType(), module);
            }
            for (llvm::Value* operand : instruction.operand_values()) {
                collectGlobals(operand, globals);
            }
        }
    }
    for (const llvm::GlobalVariable* variable : globals) {
        if (variable->getAddressSpace() == localSpace) {
            signature.localBytes += allocatedBytes(variable->getValueType(), module);
        }
    }
}

} // namespace

std::vector<KernelSignature> signaturesOf(llvm::Module& program, Language language) {
    std::vector<KernelSignature> signatures;
    for (llvm::Function& function : program) {
        if (!isKernel(function)) {
            continue;
        }
        KernelSignature& signature = signatures.emplace_back();
        const bool isCuda = language == Language::Cuda;
        signature.symbol = function.getName().str();
        signature.name = isCuda ? demangledName(signature.symbol) : signature.symbol;
        for (const llvm::Argument& argument : function.args()) {
            signature.parameters.push_back(isCuda ? cudaParameterOf(argument)
                                                  : parameterOf(argument));
        }
        std::tie(signature.largestGroup, signature.leastGroups) = launchBoundsOf(function);
        signature.requiredGroup = sizesIn(function, "reqd_work_group_size");
        signature.attributes = attributesOf(function);
        addMemory(function, signature);
    }
    return signatures;
}

std::vector<llvm::GlobalVariable*> globalsUsedBy(llvm::Function& function) {
    Globals globals;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        for (llvm::Value* operand : instruction.operand_values()) {
            collectGlobals(operand, globals);
        }
    }
    return {globals.begin(), globals.end()};
}

} // namespace gpulab::engine
