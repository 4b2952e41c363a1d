// Runs any program on the engine, with no exercise and no course.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "gpu/gpus.h"
#include "result/program_report.h"

namespace gpulab {

struct ProgramOptions {
    std::vector<fs::path> files; ///< One executable, or source files to compile first.
    std::vector<std::string> arguments;
    std::vector<std::string> compilerFlags; ///< Such as -I and -D.
    const Gpu* gpu = nullptr; ///< Null for one that is like NVIDIA's, and has no name.
    bool sample = false;
};

/// The program has the caller's standard streams and terminal. Ctrl-C goes to the program alone,
/// and what the engine has seen by then is reported.
/// @throws UsageError if `files` name no program, and MachineError if the engine cannot run.
ProgramReport runProgram(const Kit& kit, const RunOptions& run, const ProgramOptions& options);

} // namespace gpulab
