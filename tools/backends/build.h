// Compiles an exercise's problem and a student's host code, through the cache and without CMake.
#pragma once

#include "backends/cuda_build.h"
#include "course/submission.h"
#include "problem/instance.h"

#include <gpulab/jit/compile_cache.h>

namespace gpulab {

/// Adds the words of a list as in <toolchain.h>.
void appendList(std::vector<std::string>& words, const char* list);

/// A job that finds OpenCL's and the kit's headers. `flags` is a list as in <toolchain.h>.
CompileJob compileJob(const Kit& kit, const fs::path& folder, const fs::path& source,
                      const char* flags, const std::stop_token& stop);

/// Adds such a list of the kit's libraries, and the system's that they need.
/// @throws MachineError if one is missing.
void addLibraries(const Kit& kit, const char* list, CompileJob& job);

/// Compiles through the kit's cache. @throws MachineError
Compiled compileCached(const Kit& kit, const CompileJob& job);

/// @throws UsageError if problem.cpp does not compile or is incomplete.
Problem loadProblem(const Kit& kit, const Exercise& exercise, const std::stop_token& stop = {});

/// Writes the files that a submission's code may include.
void writeSources(const fs::path& folder, const Exercise& exercise, const Submission& submission);

/// What a back end adds to the compiler's command. Both are lists from <toolchain.h>.
struct BuildRecipe {
    const char* flags = "";
    const char* libraries = "";
    std::optional<NvidiaGpu> gpu; ///< If there is one, a CUDA answer is built for that too.
};

/// A submission written to a scratch folder, and the worker program made from it.
class Build {
public:
    /// @throws MachineError if the compiler or one of the kit's libraries is missing, or the
    /// sandbox keeps even the starter from compiling.
    Build(const Kit& kit, const RunOptions& run, const Exercise& exercise,
          const Submission& submission, const BuildRecipe& recipe);

    /// Why the host code does not compile; empty if it does.
    /// @throws MachineError if the compiler was killed, or it needs what the engine leaves out.
    std::vector<Finding> errors() const;

    const fs::path& folder() const { return folder_; }
    const fs::path& scratch() const { return scratch_.path(); }
    const SandboxSession& sandbox() const { return sandbox_; }
    const Compiled& compiled() const { return compiled_; }
    const fs::path& program(bool onEngine) const {
        return (onEngine && isForGpu() ? forEngine_ : compiled_).product;
    }

    // Of a CUDA answer. The bitcode is empty if the engine's compiler has refused it.
    bool isForGpu() const { return isForGpu_; }
    const std::string& bitcode() const { return bitcode_; }
    const std::string& engineLog() const { return forEngine_.outcome.output; }

    const Submission& submission() const { return submission_; }

    /// The innermost line of the student's files in a stack of return addresses.
    std::optional<SourceLocation> locate(const std::vector<std::uint64_t>& stack,
                                         bool onEngine = false) const;

private:
    void buildHostCode(const Kit& kit, const RunOptions& run, const BuildRecipe& recipe);
    void buildCuda(const Kit& kit, const RunOptions& run, const BuildRecipe& recipe);
    Compiled compile(const Kit& kit, CompileJob job, const char* product) const;
    Compiled compileConfined(CompileJob job) const;
    fs::path writeStarter(const Submission& starter, const char* product) const;
    const char* mainFile() const;

    const Exercise exercise_;
    const Submission& submission_;
    ScratchFolder scratch_;
    SandboxSession sandbox_;
    fs::path folder_;
    Compiled compiled_, forEngine_;
    std::string bitcode_;
    bool isForGpu_ = false;
};

} // namespace gpulab
