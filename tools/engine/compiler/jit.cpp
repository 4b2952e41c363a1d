#include "engine/compiler/jit.h"

#include "engine/compiler/compiler.h"

#include <gpulab/base/errors.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>

#include <set>

namespace gpulab::engine {
namespace {

std::string takeMessage(char* message) {
    std::string text = message != nullptr ? message : "";
    LLVMDisposeMessage(message);
    return text;
}

template <typename Error>
void throwOn(LLVMErrorRef error, const std::string& context) {
    if (error != nullptr) {
        char* message = LLVMGetErrorMessage(error);
        const std::string text = context + message;
        LLVMDisposeErrorMessage(message);
        throw Error(text);
    }
}

/// The code generator turns some instructions into calls of these. A module itself names no
/// function that it does not define.
int isLibraryCall(void* /*context*/, LLVMOrcSymbolStringPoolEntryRef symbol) {
    static const std::set<std::string_view> known{
        "ceil",   "cos",       "exp",    "exp10",  "exp2",   "floor",     "fma",    "fmax",
        "fmin",   "fmod",      "log",    "log10",  "log2",   "nearbyint", "pow",    "rint",
        "round",  "roundeven", "sin",    "sincos", "sqrt",   "trunc",     "memcpy", "memmove",
        "memset", "lrint",     "llrint", "lround", "llround"};
    const std::string_view name = LLVMOrcSymbolStringPoolEntryStr(symbol);
    const bool ofFloat = name.ends_with('f') && known.contains(name.substr(0, name.size() - 1));
    return ofFloat || known.contains(name) ? 1 : 0;
}

} // namespace

Jit::Jit() {
    const std::string failure = "LLVM cannot make code for this machine: ";
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    throwOn<MachineError>(LLVMOrcCreateLLJIT(&jit_, nullptr), failure);
    const char* triple = LLVMOrcLLJITGetTripleString(jit_);
    LLVMTargetRef target = nullptr;
    char* message = nullptr;
    if (LLVMGetTargetFromTriple(triple, &target, &message) != 0) {
        throw MachineError(failure + takeMessage(message));
    }
    // Nearly all the time goes to the checks, so optimising would gain less than it costs.
    machine_ =
        LLVMCreateTargetMachine(target, triple, takeMessage(LLVMGetHostCPUName()).c_str(),
                                takeMessage(LLVMGetHostCPUFeatures()).c_str(), LLVMCodeGenLevelNone,
                                LLVMRelocDefault, LLVMCodeModelJITDefault);
    LLVMOrcDefinitionGeneratorRef generator = nullptr;
    throwOn<MachineError>(
        LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(
            &generator, LLVMOrcLLJITGetGlobalPrefix(jit_), isLibraryCall, nullptr),
        failure);
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit_), generator);
}

Jit::~Jit() {
    LLVMConsumeError(LLVMOrcDisposeLLJIT(jit_));
    LLVMDisposeTargetMachine(machine_);
}

std::shared_ptr<void> Jit::load(LLVMModuleRef module, LLVMValueRef function) {
    const std::string failure = "LLVM cannot compile it: ";
    const std::string name = "kernel." + std::to_string(loaded_++);
    LLVMSetValueName2(function, name.data(), name.size());
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(jit_));
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit_));

    char* message = nullptr;
    const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
    if (const std::string text = takeMessage(message); broken) {
        throw Unsupported(failure + text.substr(0, text.find('\n')));
    }
    LLVMMemoryBufferRef object = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMObjectFile, &message, &object) !=
        0) {
        throw Unsupported(failure + takeMessage(message));
    }
    const std::shared_ptr<LLVMOrcOpaqueResourceTracker> tracker(
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit_)),
        [](LLVMOrcResourceTrackerRef code) {
            LLVMConsumeError(LLVMOrcResourceTrackerRemove(code));
            LLVMOrcReleaseResourceTracker(code);
        });
    throwOn<Unsupported>(LLVMOrcLLJITAddObjectFileWithRT(jit_, tracker.get(), object), failure);
    LLVMOrcExecutorAddress address = 0;
    throwOn<Unsupported>(LLVMOrcLLJITLookup(jit_, &address, name.c_str()), failure);
    return {tracker, reinterpret_cast<void*>(address)}; // NOLINT(performance-no-int-to-ptr)
}

} // namespace gpulab::engine
