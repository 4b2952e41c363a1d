#include "engine/compiler/ir.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <set>

namespace gpulab::engine {
namespace {

constexpr const char* nameMetadata = "gpulab.name";

} // namespace

bool isKernel(const llvm::Function& function) {
    const auto convention = function.getCallingConv();
    return function.hasFnAttribute(userAttribute) &&
           (convention == llvm::CallingConv::SPIR_KERNEL ||
            convention == llvm::CallingConv::PTX_Kernel);
}

std::string unmangled(llvm::StringRef name) {
    std::size_t length = 0;
    llvm::StringRef rest = name;
    return rest.consume_front("_Z") && !rest.consumeInteger(10, length)
               ? rest.substr(0, length).str()
               : name.str();
}

std::string builtinCalledBy(const llvm::Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && !callee->hasFnAttribute(userAttribute)
               ? unmangled(callee->getName())
               : "";
}

std::string sourceNameOf(const llvm::Value& variable) {
    if (const auto* slot = dyn_cast<llvm::AllocaInst>(&variable)) {
        const llvm::MDNode* name = slot->getMetadata(nameMetadata);
        return name != nullptr ? cast<llvm::MDString>(name->getOperand(0))->getString().str() : "";
    }
    // An array in a kernel is "kernel.array", an initial value is "__const.function.array", and a
    // string is ".str".
    llvm::StringRef name = variable.getName();
    name.consume_front("__const.");
    const auto [first, rest] = name.split('.');
    return first.empty() ? "" : (rest.empty() ? first : rest.split('.').first).str();
}

void rememberNames(llvm::Function& function) {
    std::set<llvm::StringRef> seen;
    for (llvm::Instruction& slot : function.getEntryBlock()) {
        if (!isa<llvm::AllocaInst>(slot)) {
            continue;
        }
        // A parameter's copy is "name.addr", and the second variable of one name gets a number.
        llvm::StringRef name = slot.getName().split('.').first;
        if (const llvm::StringRef stem = name.rtrim("0123456789"); seen.contains(stem)) {
            name = stem;
        }
        seen.insert(name);
        rememberName(slot, name);
    }
}

void rememberName(llvm::Instruction& variable, llvm::StringRef name) {
    llvm::LLVMContext& context = variable.getContext();
    variable.setMetadata(nameMetadata,
                         llvm::MDNode::get(context, llvm::MDString::get(context, name)));
}

unsigned lanesOf(const llvm::Type* type) {
    const auto* vector = dyn_cast<llvm::FixedVectorType>(type);
    return vector != nullptr ? vector->getNumElements() : 1;
}

std::uint64_t allocatedBytes(llvm::Type* type, const llvm::Module& module) {
    return module.getDataLayout().getTypeAllocSize(type);
}

llvm::AllocaInst* privateVariableOf(llvm::Value* pointer) {
    return dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0));
}

std::vector<llvm::Instruction*> instructionsOf(llvm::Function& function) {
    std::vector<llvm::Instruction*> all;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        all.push_back(&instruction);
    }
    return all;
}

std::string placeOf(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr) {
        return unmangled(instruction.getFunction()->getName());
    }
    const llvm::StringRef file = location->getFilename();
    return file.substr(file.rfind('/') + 1).str() + ":" + std::to_string(location->getLine()) +
           ":" + std::to_string(location->getColumn());
}

} // namespace gpulab::engine
