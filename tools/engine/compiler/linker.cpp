#include "engine/compiler/linker.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/primitives.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

#include <set>

namespace gpulab::engine {
namespace {

/// Without a handler, LLVM ends the process on an error.
struct LastError : llvm::DiagnosticHandler {
    bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
        if (info.getSeverity() == llvm::DS_Error) {
            text.clear();
            llvm::raw_string_ostream stream(text);
            llvm::DiagnosticPrinterRawOStream printer(stream);
            info.print(printer);
        }
        return true;
    }

    std::string text;
};

[[noreturn]] void refuseAt(const llvm::Instruction& instruction, const std::string& reason) {
    throw Unsupported(placeOf(instruction) + ": error: " + reason);
}

void refuseOn(llvm::Error error) {
    if (error) {
        throw Unsupported("error: " + llvm::toString(std::move(error)));
    }
}

/// The bodies of its functions are read when they are needed.
std::unique_ptr<llvm::Module> openModule(llvm::MemoryBufferRef bitcode,
                                         llvm::LLVMContext& context) {
    auto module = llvm::getLazyBitcodeModule(bitcode, context);
    refuseOn(module.takeError());
    return std::move(*module);
}

/// A program can declare one of LLVM's intrinsics itself, and wrongly. LLVM would end the process
/// over that once it had read the whole module.
std::unique_ptr<llvm::Module> readUnit(const std::string& bitcode, llvm::LLVMContext& context) {
    auto unit = openModule({bitcode, "unit"}, context);
    for (llvm::Function& function : *unit) {
        refuseOn(function.materialize());
    }
    bool onlyDebugInfo = false;
    if (llvm::verifyModule(*unit, nullptr, &onlyDebugInfo)) {
        throw Unsupported("error: it declares a name of LLVM's own, which is no part of OpenCL C");
    }
    refuseOn(unit->materializeAll());
    return unit;
}

bool holdsCodeAddress(const llvm::Value* value) {
    const auto* constant = dyn_cast<llvm::Constant>(value);
    if (constant == nullptr || isa<llvm::GlobalVariable>(constant)) {
        return false;
    }
    return isa<llvm::GlobalValue>(constant) || isa<llvm::BlockAddress>(constant) ||
           llvm::any_of(constant->operand_values(), holdsCodeAddress);
}

void checkCall(const llvm::CallBase& call) {
    if (call.isInlineAsm()) {
        refuseAt(call, "inline assembly cannot be checked; write this in OpenCL C");
    }
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr || !isa<llvm::CallInst>(call)) {
        refuseAt(call, "OpenCL C has no calls through pointers, and a call must match the "
                       "function's definition");
    }
    const std::string name = unmangled(callee->getName());
    if (name == samplerInitializer && !callee->hasFnAttribute(userAttribute) &&
        (!call.getType()->isPointerTy() || call.arg_size() != 1 ||
         !call.getArgOperand(0)->getType()->isIntegerTy())) {
        refuseAt(call, "this name is the compiler's own");
    }
    if (callee->hasFnAttribute(userAttribute) || isPrimitive(name) || isArithmeticIntrinsic(name)) {
        return;
    }
    if (name.starts_with("llvm.")) {
        refuseAt(call, "this built-in of Clang's is no part of OpenCL C");
    }
    // The libraries' own helpers trust their arguments.
    if (callee->isDeclaration() || name.starts_with('_') || name == callee->getName()) {
        refuseAt(call, "`" + name + "` is called, but never defined");
    }
}

void checkInstruction(const llvm::Instruction& instruction) {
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
            refuseAt(instruction, "OpenCL C has no pointers to functions or labels");
        }
    }
    if (isa<llvm::IndirectBrInst>(instruction) || isa<llvm::VAArgInst>(instruction) ||
        lanesOf(instruction.getType()) > 16) {
        refuseAt(instruction, "this is no part of OpenCL C");
    }
}

using Functions = std::set<const llvm::Function*>;

void checkFunction(const llvm::Function& function, Functions& running, Functions& checked) {
    constexpr std::size_t deepestCall = 200;
    if (!checked.insert(&function).second) {
        return;
    }
    running.insert(&function);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        checkInstruction(instruction);
        const auto* call = dyn_cast<llvm::CallInst>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee == nullptr || !callee->hasFnAttribute(userAttribute)) {
            continue;
        }
        if (running.contains(callee)) {
            refuseAt(instruction, "`" + unmangled(callee->getName()) +
                                      "` calls itself, and OpenCL C has no recursion; use a loop");
        }
        if (running.size() > deepestCall) {
            refuseAt(instruction, "calls are nested more than 200 deep");
        }
        checkFunction(*callee, running, checked);
    }
    running.erase(&function);
}

void checkProgram(const llvm::Module& module) {
    if (!module.getModuleInlineAsm().empty()) {
        throw Unsupported("error: assembly cannot be checked; write this in OpenCL C");
    }
    if (!module.alias_empty() || !module.ifunc_empty()) {
        throw Unsupported("error: OpenCL C has no aliases of functions or variables");
    }
    for (const llvm::GlobalVariable& variable : module.globals()) {
        if (variable.isDeclaration() && !variable.use_empty()) {
            throw Unsupported("error: `" + variable.getName().str() + "` is never defined");
        }
    }
    Functions running;
    Functions checked;
    for (const llvm::Function& function : module) {
        if (isKernel(function)) {
            checkFunction(function, running, checked);
        }
    }
}

/// The program's own definitions become private to it, so that no built-in comes to use them.
void markAsUsers(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (!function.isDeclaration()) {
            function.addFnAttr(userAttribute);
            rememberNames(function);
        }
    }
    for (llvm::GlobalObject& object : module.global_objects()) {
        if (!object.isDeclaration() && !object.hasAppendingLinkage()) {
            object.setLinkage(llvm::GlobalValue::InternalLinkage);
            object.setComdat(nullptr);
            object.setSection("");
        }
    }
}

/// C99 leaves it to the compiler whether an `inline` function gets a body of its own. Clang gives
/// it one here, in each unit that has it.
void allowRepeats(llvm::Module& unit) {
    for (llvm::Function& function : unit) {
        if (function.hasAvailableExternallyLinkage()) {
            function.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
        }
    }
}

std::size_t countMissing(const llvm::Module& module) {
    return static_cast<std::size_t>(llvm::count_if(module, [](const llvm::Function& function) {
        return function.isDeclaration() && !function.isIntrinsic() &&
               !isPrimitive(unmangled(function.getName()));
    }));
}

bool definesMissing(const llvm::Module& library, const llvm::Module& module) {
    return llvm::any_of(module, [&](const llvm::Function& wanted) {
        const llvm::Function* found = library.getFunction(wanted.getName());
        return wanted.isDeclaration() && found != nullptr && !found->isDeclaration() &&
               !found->hasLocalLinkage();
    });
}

} // namespace

std::unique_ptr<llvm::Module> linkProgram(llvm::LLVMContext& context,
                                          std::span<const std::string> units,
                                          std::span<const llvm::MemoryBufferRef> libraries) {
    auto handler = std::make_unique<LastError>();
    const LastError& error = *handler;
    context.setDiagnosticHandler(std::move(handler));

    auto program = std::make_unique<llvm::Module>("program", context);
    const auto link = [&](std::unique_ptr<llvm::Module> module, unsigned flags) {
        if (llvm::Linker::linkModules(*program, std::move(module), flags)) {
            throw Unsupported("error: " + error.text);
        }
    };
    for (const std::string& unit : units) {
        auto module = readUnit(unit, context);
        allowRepeats(*module);
        link(std::move(module), llvm::Linker::None);
    }
    markAsUsers(*program);

    // Each library may need the other. Reading one takes time, and most kernels need neither.
    constexpr int rounds = 3;
    for (int round = 0; round < rounds; ++round) {
        for (const llvm::MemoryBufferRef& bitcode : libraries) {
            if (countMissing(*program) > 0) {
                auto library = openModule(bitcode, context);
                if (definesMissing(*library, *program)) {
                    link(std::move(library), llvm::Linker::LinkOnlyNeeded);
                }
            }
        }
    }
    checkProgram(*program);
    return program;
}

} // namespace gpulab::engine
