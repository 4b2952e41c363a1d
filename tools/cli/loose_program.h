// Finds the program among files that belong to no exercise, to say how `gpulab run` takes it.
#pragma once

#include <gpulab/base/files.h>

#include <optional>

namespace gpulab {

/// Whether `file` is a source file that defines `main`.
bool definesMain(const fs::path& file);

/// The shell command that runs the program which `path` is, holds or is a part of, if there is one.
std::optional<std::string> runCommandFor(const fs::path& path);

} // namespace gpulab
