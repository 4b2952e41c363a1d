// Turns OpenCL C and CUDA into machine code that calls the runtime for all that a check must see.
#pragma once

#include "engine/compiler/abi.h"
#include "result/cuda_module.h"

#include <filesystem>
#include <memory>
#include <stdexcept>

namespace gpulab::engine {

/// A kernel that the engine will not run. The message is for the student.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Linked code. Each kernel is instrumented when it is first asked for.
class Program {
public:
    virtual ~Program() = default;

    /// @throws Unsupported, also if there is no such kernel.
    virtual const Kernel& kernel(const std::string& symbol) = 0;

    /// The same for the model: optimised, and cut down to what decides its branches and addresses.
    virtual const Kernel& optimizedKernel(const std::string& symbol) = 0;
};

class Compiler {
public:
    /// `macros` are options such as "-DNAME=1". `data` holds prelude.h and builtins.bc.
    /// @throws MachineError if a part of the toolchain is missing.
    Compiler(const HookSets& hooks, std::vector<std::string> macros,
             const std::filesystem::path& data);
    ~Compiler();

    /// Only looks for errors.
    BuildReport compile(const SourceUnit& unit);

    /// Returns null unless `report.status` is Built.
    std::shared_ptr<Program> build(const std::vector<SourceUnit>& units, BuildReport& report);

    /// `units` are the bitcode of a CUDA program's files. Fills in `module`.
    /// @throws Unsupported with a line as a compiler would print it.
    std::shared_ptr<Program> linkCuda(const std::vector<std::string>& units, CudaModule& module);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace gpulab::engine
