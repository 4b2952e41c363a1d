#include "engine/compiler/linker.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/cuda_lowering.h"
#include "engine/compiler/cuda_units.h"
#include "engine/compiler/primitives.h"
#include "engine/compiler/program_rules.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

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
        throw Unsupported(
            "error: it declares a name of LLVM's own, which is no part of the language");
    }
    refuseOn(unit->materializeAll());
    return unit;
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

std::unique_ptr<llvm::Module> linkProgram(llvm::LLVMContext& context, Language language,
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
    std::vector<std::unique_ptr<llvm::Module>> modules;
    for (const std::string& unit : units) {
        modules.push_back(readUnit(unit, context));
        allowRepeats(*modules.back());
    }
    if (language == Language::Cuda) {
        prepareCudaUnits(modules);
    }
    for (std::unique_ptr<llvm::Module>& module : modules) {
        link(std::move(module), llvm::Linker::None);
    }
    markAsUsers(*program);
    if (language == Language::Cuda) {
        lowerCuda(*program);
    }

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
    checkProgram(*program, language);
    return program;
}

} // namespace gpulab::engine
