// Compiles a program that belongs to no exercise, and finds the lines of its calls.
#pragma once

#include "backends/kit.h"
#include "result/finding.h"
#include "result/language.h"

#include <gpulab/jit/compile_cache.h>

namespace gpulab {

/// Whether its name ends as that of a C, C++ or CUDA file does.
bool isProgramSource(const fs::path& file);

/// CUDA if one of them is a .cu file, or includes one of CUDA's headers.
Language languageOfProgram(const std::vector<fs::path>& sources);

struct CompiledProgram {
    Compiled program;
    std::vector<std::string> cudaUnits; ///< The bitcode of each .cu file.
};

/// Compiles `sources` through the cache. It links them with the engine's CUDA runtime, or else with
/// OpenCL and the kit's public libraries. `flags` are such as -I and -D. If a step fails, `program`
/// is its result. @throws MachineError
CompiledProgram compileProgram(const Kit& kit, const std::vector<fs::path>& sources,
                               Language language, const std::vector<std::string>& flags,
                               const std::stop_token& stop);

/// The innermost line of the user's own code in a stack of return addresses. It needs a `program`
/// with debug information.
std::optional<SourceLocation> locateInProgram(const fs::path& program,
                                              const std::vector<std::uint64_t>& stack);

} // namespace gpulab
