// Compiles a program that belongs to no exercise, and finds the lines of its calls.
#pragma once

#include "backends/kit.h"
#include "result/finding.h"

#include <gpulab/jit/compile_cache.h>

namespace gpulab {

/// Whether its name ends as that of a C or C++ file does.
bool isHostSource(const fs::path& file);

/// Compiles `sources` through the cache, and links them with OpenCL and the kit's public libraries.
/// If that fails, the result is that of the step that failed. @throws MachineError
Compiled compileProgram(const Kit& kit, const std::vector<fs::path>& sources,
                        const std::stop_token& stop);

/// The innermost line of the user's own code in a stack of return addresses. It needs a `program`
/// with debug information.
std::optional<SourceLocation> locateInProgram(const fs::path& program,
                                              const std::vector<std::uint64_t>& stack);

} // namespace gpulab
