// Runs Clang, as a process of its own, to get unoptimised bitcode.
#pragma once

#include "result/program.h"

#include <filesystem>

namespace gpulab::engine {

struct Translation {
    BuildStatus status = BuildStatus::Failed;
    std::string log, bitcode;
    bool assumesFiniteMath = false; ///< Whether the options promise that no NaN occurs.
};

std::string clangProgram();

/// `extraOptions` come ahead of the unit's own. @throws MachineError if Clang does not start.
Translation translate(const SourceUnit& unit, const std::vector<std::string>& extraOptions);

} // namespace gpulab::engine
