#include "engine/compiler/compiler.h"

#include "engine/compiler/clang.h"
#include "engine/compiler/harden.h"
#include "engine/compiler/instrument.h"
#include "engine/compiler/jit.h"
#include "engine/compiler/linker.h"
#include "engine/compiler/lint.h"
#include "engine/compiler/quiet_sites.h"
#include "engine/compiler/registers.h"
#include "engine/compiler/segments.h"
#include "engine/compiler/signature.h"
#include "engine/compiler/slice.h"
#include "engine/compiler/turns.h"
#include "engine/compiler/variables.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <toolchain.h>

#include <llvm/Transforms/Utils/Cloning.h>

namespace gpulab::engine {
namespace {

class LinkedProgram final : public Program {
public:
    LinkedProgram(std::shared_ptr<Jit> jit, const HookSets& hooks, Language language,
                  std::span<const std::string> units,
                  std::span<const llvm::MemoryBufferRef> libraries, bool assumesFiniteMath)
        : jit_(std::move(jit)), hooks_(hooks), language_(language),
          assumesFiniteMath_(assumesFiniteMath),
          module_(linkProgram(context_, language, units, libraries)),
          signatures_(signaturesOf(*module_, language)) {}

    const std::vector<KernelSignature>& signatures() const { return signatures_; }
    llvm::Module& module() { return *module_; }

    const Kernel& kernel(const std::string& symbol) override {
        return kernelIn(Form::AsWritten, symbol);
    }

    const Kernel& optimizedKernel(const std::string& symbol) override {
        return kernelIn(Form::Optimized, symbol);
    }

private:
    struct Loaded {
        Kernel kernel;
        std::shared_ptr<void> code;
    };

    const Kernel& kernelIn(Form form, const std::string& symbol) {
        std::unique_ptr<Loaded>& loaded = loaded_[{symbol, form}];
        if (!loaded) {
            const auto signature = std::ranges::find(signatures_, symbol, &KernelSignature::symbol);
            if (signature == signatures_.end()) {
                throw Unsupported("the program has no such kernel");
            }
            loaded = load(*signature, form);
        }
        return loaded->kernel;
    }

    /// Notes what the optimised code would cost a GPU, and then drops what the model need not run.
    static Trips costAndSlice(Structure& structure, const FlatKernel& flat) {
        const InstructionCosts costs(structure);
        Trips trips = schedule(structure, costs);
        countRegisters(structure, costs);
        slice(structure);
        for (const llvm::Instruction* argument : flat.arguments) {
            structure.kernel().usesValue.push_back(!argument->use_empty());
        }
        return trips;
    }

    std::unique_ptr<Loaded> load(const KernelSignature& signature, Form form) {
        auto loaded = std::make_unique<Loaded>();
        Kernel& kernel = loaded->kernel;
        kernel.language = language_;
        kernel.signature = signature;
        kernel.isOptimized = form == Form::Optimized;
        kernel.writesTo.resize(signature.parameters.size());

        const std::unique_ptr<llvm::Module> module = llvm::CloneModule(*module_);
        const FlatKernel flat = flatten(*module, language_, signature.symbol, form);
        for (const llvm::Instruction* argument : flat.arguments) {
            // CUDA's pointers are values like any other.
            const KernelParameter& parameter = signature.parameters[kernel.byAddress.size()];
            kernel.byAddress.push_back(argument->getType()->isPointerTy() && parameter.type != "*");
        }
        Structure structure(flat, kernel);
        Trips trips;
        if (kernel.isOptimized) {
            trips = costAndSlice(structure, flat);
        } else {
            lint(structure, assumesFiniteMath_);
        }
        std::vector<llvm::AllocaInst*> unchecked =
            instrument(structure, kernel.isOptimized ? hooks_.optimized : hooks_.checked, trips);
        llvm::append_range(unchecked, structure.plainVariables());
        placeVariables(structure, unchecked);
        findQuietSites(kernel);
        findSegments(kernel);
        splitIntoTurns(structure);
        harden(*module, *flat.function);

        kernel.stackBytes = stackBytesOf(*module);
        loaded->code = jit_->load(llvm::wrap(module.get()), llvm::wrap(flat.function));
        kernel.entry = reinterpret_cast<decltype(kernel.entry)>(loaded->code.get());
        return loaded;
    }

    std::shared_ptr<Jit> jit_;
    HookSets hooks_;
    Language language_;
    bool assumesFiniteMath_;
    llvm::LLVMContext context_;
    std::unique_ptr<llvm::Module> module_;
    std::vector<KernelSignature> signatures_;
    std::map<std::pair<std::string, Form>, std::unique_ptr<Loaded>> loaded_;
};

[[noreturn]] void failForWantOf(const fs::path& file) {
    throw MachineError("the engine needs " + file.string() +
                       ", which is gone. Install it, or build the kit again.");
}

} // namespace

struct Compiler::State {
    HookSets hooks;
    std::vector<std::string> options;
    std::vector<std::unique_ptr<llvm::MemoryBuffer>> files;
    std::vector<llvm::MemoryBufferRef> libraries;
    std::shared_ptr<Jit> jit = std::make_shared<Jit>();
};

Compiler::Compiler(const HookSets& hooks, std::vector<std::string> macros, const fs::path& data)
    : state_(std::make_unique<State>()) {
    state_->hooks = hooks;
    state_->options = std::move(macros);
    state_->options.insert(state_->options.end(), {"-include", data / "prelude.h"});
    if (findProgram(clangProgram()).empty()) {
        failForWantOf(clangProgram());
    }
    for (const fs::path& library : {data / "builtins.bc", fs::path(toolchain::libclc)}) {
        auto file = llvm::MemoryBuffer::getFile(library.string(), false, false);
        if (!file) {
            failForWantOf(library);
        }
        state_->libraries.push_back(**file);
        state_->files.push_back(std::move(*file));
    }
}

Compiler::~Compiler() = default;

BuildReport Compiler::compile(const SourceUnit& unit) {
    Translation translation = translate(unit, state_->options);
    return {translation.status, std::move(translation.log)};
}

std::shared_ptr<Program> Compiler::build(const std::vector<SourceUnit>& units,
                                         BuildReport& report) {
    report = {};
    std::vector<std::string> bitcode;
    bool assumesFiniteMath = false;
    for (const SourceUnit& unit : units) {
        Translation translation = translate(unit, state_->options);
        report.log += translation.log;
        if (translation.status != BuildStatus::Built) {
            report.status = translation.status;
            return nullptr;
        }
        bitcode.push_back(std::move(translation.bitcode));
        assumesFiniteMath |= translation.assumesFiniteMath;
    }
    try {
        auto program =
            std::make_shared<LinkedProgram>(state_->jit, state_->hooks, Language::OpenCl, bitcode,
                                            state_->libraries, assumesFiniteMath);
        report.status = BuildStatus::Built;
        report.kernels = program->signatures();
        return program;
    } catch (const Unsupported& refusal) {
        report.log += std::string(refusal.what()) + "\n";
        return nullptr;
    }
}

std::shared_ptr<Program> Compiler::linkCuda(const std::vector<std::string>& units,
                                            CudaModule& module) {
    auto program = std::make_shared<LinkedProgram>(state_->jit, state_->hooks, Language::Cuda,
                                                   units, state_->libraries, false);
    module = {program->signatures(), placeDeviceVariables(program->module())};
    return program;
}

} // namespace gpulab::engine
