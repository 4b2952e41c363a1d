// Texts that are made from the program's own tables, so that they cannot go stale.
#pragma once

#include "cli/command_line.h"

#include <optional>
#include <string>
#include <vector>

namespace gpulab {

/// Answers the commands that only the build and the shells give: `__manual` for the manual page,
/// `__mistakes` for docs/mistakes.md, and `__complete WORD...` for the completions of the last
/// word.
std::optional<std::string> generatedText(const CommandLine& line,
                                         const std::vector<std::string>& words);

} // namespace gpulab
