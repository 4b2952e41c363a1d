// A GPU that a user describes in a file of their own. docs/prediction.md has the format.
#pragma once

#include "result/gpu.h"

namespace gpulab {

/// What `--gpu` names: one of the table, or a file whose name ends in .toml. @throws UsageError
Gpu chooseGpu(const std::string& nameOrFile);

/// The same, for a command that needs more of it than its roof.
Gpu chooseModelledGpu(const std::string& nameOrFile);

} // namespace gpulab
