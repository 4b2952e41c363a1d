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
    std::optional<Gpu>
        gpu; ///< By default the usual one, which then does not tell programs its name.
    bool sample = false;
    bool onlyPredicts = false; ///< If so, nothing is checked, and hardly any group really runs.
};

/// The program has the caller's standard streams and terminal. Ctrl-C goes to the program alone,
/// and what the engine has seen by then is reported.
/// @throws UsageError if `files` name no program, and MachineError if the engine cannot run.
ProgramReport runProgram(const Kit& kit, const RunOptions& run, const ProgramOptions& options);

} // namespace gpulab
