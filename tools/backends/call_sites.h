// Turns return addresses into lines, with addr2line.
#pragma once

#include "result/finding.h"

#include <gpulab/base/process.h>

namespace gpulab {

/// Nothing if the stack is empty or addr2line is not installed.
std::optional<Command> addr2lineCommand(const fs::path& program,
                                        const std::vector<std::uint64_t>& stack);

/// The innermost first, with whole paths. A line that is not known is 0.
std::vector<SourceLocation> placesInAddr2lineOutput(const std::string& output);

} // namespace gpulab
