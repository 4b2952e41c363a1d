#include "engine/compiler/ir.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <filesystem>
#include <set>

namespace gpulab::engine {
namespace {

constexpr const char* nameMetadata = "gpulab.name";

} // namespace

llvm::MDNode* textNode(llvm::LLVMContext& context, llvm::StringRef text) {
    return llvm::MDNode::get(context, llvm::MDString::get(context, text));
}

std::string textOf(const llvm::MDNode* node) {
    return node != nullptr ? cast<llvm::MDString>(node->getOperand(0))->getString().str() : "";
}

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

std::string demangledName(llvm::StringRef symbol) {
    std::string mangled = symbol.split('.').first.str();
    llvm::ItaniumPartialDemangler demangler;
    if (!mangled.starts_with("_Z") || demangler.partialDemangle(mangled.c_str())) {
        return mangled;
    }
    const std::unique_ptr<char, void (*)(void*)> text(
        demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                               : demangler.finishDemangle(nullptr, nullptr),
        std::free);
    llvm::StringRef name = text.get();
    name.consume_front("(anonymous namespace)::");
    return name.str();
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
        return textOf(slot->getMetadata(nameMetadata));
    }
    if (variable.getName().substr(0, 2) == "_Z") {
        const std::string name = demangledName(variable.getName());
        return name.substr(name.rfind(':') + 1);
    }
    // An array in a kernel is "kernel.array", an initial value is "__const.function.array", and a
    // string is ".str".
    llvm::StringRef name = variable.getName();
    name.consume_front("__const.");
    const auto [first, rest] = name.split('.');
    const bool isInKernel = !rest.empty() && !llvm::isDigit(rest.front()); // Or it has a unit.
    return first.empty() ? "" : (isInKernel ? rest.split('.').first : first).str();
}

void rememberNames(llvm::Function& function) {
    std::set<llvm::StringRef> seen;
    for (llvm::Instruction& slot : function.getEntryBlock()) {
        if (!isa<llvm::AllocaInst>(slot)) {
            continue;
        }
        // A parameter's copy is "name.addr", and the second variable of one name gets a number.
        llvm::StringRef name =
            slot.getName().contains(".tmp") ? "" : slot.getName().split('.').first;
        if (const llvm::StringRef stem = name.rtrim("0123456789"); seen.contains(stem)) {
            name = stem;
        }
        seen.insert(name);
        rememberName(slot, name);
    }
}

void rememberName(llvm::Instruction& variable, llvm::StringRef name) {
    variable.setMetadata(nameMetadata, textNode(variable.getContext(), name));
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

std::string fileOf(const llvm::DILocation& location) {
    const std::filesystem::path file = location.getFilename().str();
    const llvm::DISubprogram* function = location.getScope()->getSubprogram();
    const llvm::StringRef unit =
        function->getUnit() != nullptr ? function->getUnit()->getFilename() : "";
    return unit.take_back(3) == ".cl" ? file.filename() : file.lexically_normal();
}

bool isInLibrary(const llvm::DILocation& location) {
    const llvm::StringRef file = location.getFilename();
    return file.contains("/gpulab-cuda/") || file.contains("/include/c++/") ||
           file.contains("/lib/clang/") || file.contains("/lib64/clang/");
}

bool isCudaVector(const llvm::Type* type) {
    static const std::set<llvm::StringRef> elements{"char",     "short", "int",    "long",
                                                    "longlong", "float", "double", "__half"};
    const auto* record = dyn_cast<llvm::StructType>(type);
    llvm::StringRef name = record != nullptr && record->hasName() ? record->getName() : "";
    if (!name.consume_front("struct.")) {
        return false;
    }
    name = name.split('.').first;
    name.consume_front("u");
    return (name.consume_back("2") || name.consume_back("4")) && elements.contains(name);
}

std::string placeOf(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr) {
        return unmangled(instruction.getFunction()->getName());
    }
    return fileOf(*location) + ":" + std::to_string(location->getLine()) + ":" +
           std::to_string(location->getColumn());
}

} // namespace gpulab::engine
