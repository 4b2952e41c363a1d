#include "engine/compiler/program_rules.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/primitives.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <set>

namespace gpulab::engine {
namespace {

bool holdsCodeAddress(const llvm::Value* value) {
    const auto* constant = dyn_cast<llvm::Constant>(value);
    if (constant == nullptr || isa<llvm::GlobalVariable>(constant)) {
        return false;
    }
    return isa<llvm::GlobalValue>(constant) || isa<llvm::BlockAddress>(constant) ||
           llvm::any_of(constant->operand_values(), holdsCodeAddress);
}

bool allocatesInKernel(const std::string& name) {
    return name == "malloc" || name == "free";
}

class ProgramRules {
public:
    explicit ProgramRules(Language language)
        : isCuda_(language == Language::Cuda), title_(isCuda_ ? "CUDA" : "OpenCL C") {}

    void check(const llvm::Module& module) {
        if (!module.getModuleInlineAsm().empty()) {
            throw Unsupported("error: " + whyNoAssembly());
        }
        if (!module.alias_empty() || !module.ifunc_empty()) {
            throw Unsupported("error: " + title_ + " has no aliases of functions or variables");
        }
        for (const llvm::GlobalVariable& variable : module.globals()) {
            const bool isDynamic = isCuda_ && variable.getAddressSpace() == localSpace;
            if (variable.isDeclaration() && !variable.use_empty() && !isDynamic) {
                throw Unsupported("error: `" + demangledName(variable.getName()) +
                                  "` is never defined");
            }
        }
        for (const llvm::Function& function : module) {
            if (isKernel(function)) {
                checkFunction(function);
            }
        }
    }

private:
    /// The place is the last on the way to `instruction` that the student wrote.
    [[noreturn]] void refuseAt(const llvm::Instruction& instruction,
                               const std::string& reason) const {
        const llvm::Instruction* shown = &instruction;
        for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
            const llvm::DILocation* location = shown->getDebugLoc().get();
            shown = location == nullptr || isInLibrary(*location) ? *call : shown;
        }
        throw Unsupported(placeOf(*shown) + ": error: " + reason);
    }

    std::string whyNoAssembly() const {
        return isCuda_ ? "inline PTX" + std::string(isLeftOut)
                       : "inline assembly cannot be checked; write this in OpenCL C";
    }

    void checkCall(const llvm::CallBase& call) const {
        if (call.isInlineAsm()) {
            refuseAt(call, whyNoAssembly());
        }
        const llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr || !isa<llvm::CallInst>(call)) {
            refuseAt(call, (isCuda_ ? "" : "OpenCL C has no calls through pointers, and ") +
                               std::string("a call must match the function's definition"));
        }
        const std::string name = unmangled(callee->getName());
        if (name == samplerInitializer && !callee->hasFnAttribute(userAttribute) &&
            (!call.getType()->isPointerTy() || call.arg_size() != 1 ||
             !call.getArgOperand(0)->getType()->isIntegerTy())) {
            refuseAt(call, "this name is the compiler's own");
        }
        if (callee->hasFnAttribute(userAttribute) || isPrimitive(name) ||
            isArithmeticIntrinsic(name)) {
            return;
        }
        if (name.starts_with("llvm.")) {
            refuseAt(call, "this built-in of Clang's is no part of " + title_);
        }
        if (isCuda_ && allocatesInKernel(name)) {
            refuseAt(call, "allocation in a kernel" + std::string(isLeftOut));
        }
        // The libraries' own helpers trust their arguments.
        if (callee->isDeclaration() || name.starts_with('_') || name == callee->getName()) {
            refuseAt(call, "`" + (isCuda_ ? demangledName(callee->getName()) : name) +
                               "` is called, but never defined");
        }
    }

    void checkInstruction(const llvm::Instruction& instruction) const {
        const auto* call = dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr) {
            checkCall(*call);
        }
        const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction);
        if (slot != nullptr && (!slot->isStaticAlloca() || slot->isArrayAllocation())) {
            refuseAt(instruction, "the size of a private array must be a constant");
        }
        for (const llvm::Use& operand : instruction.operands()) {
            if (holdsCodeAddress(operand) && (call == nullptr || !call->isCallee(&operand))) {
                refuseAt(instruction, title_ + " has no pointers to " +
                                          (isCuda_ ? "labels" : "functions or labels"));
            }
        }
        if (isa<llvm::IndirectBrInst>(instruction) || isa<llvm::VAArgInst>(instruction) ||
            lanesOf(instruction.getType()) > 16) {
            refuseAt(instruction, "this is no part of " + title_);
        }
    }

    void checkFunction(const llvm::Function& function) {
        constexpr std::size_t deepestCall = 200;
        if (!checked_.insert(&function).second) {
            return;
        }
        running_.insert(&function);
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            checkInstruction(instruction);
            const auto* call = dyn_cast<llvm::CallInst>(&instruction);
            const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
            if (callee == nullptr || !callee->hasFnAttribute(userAttribute)) {
                continue;
            }
            if (running_.contains(callee) && !isCuda_) {
                refuseAt(instruction,
                         "`" + unmangled(callee->getName()) +
                             "` calls itself, and OpenCL C has no recursion; use a loop");
            }
            if (running_.size() > deepestCall) {
                refuseAt(instruction, "calls are nested more than 200 deep");
            }
            calls_.push_back(&instruction);
            checkFunction(*callee);
            calls_.pop_back();
        }
        running_.erase(&function);
    }

    bool isCuda_;
    std::string title_;
    std::set<const llvm::Function*> running_, checked_;
    std::vector<const llvm::Instruction*> calls_; ///< Those of `running_`, the outermost first.
};

} // namespace

void checkProgram(const llvm::Module& program, Language language) {
    ProgramRules(language).check(program);
}

} // namespace gpulab::engine
