// Asks git about the checkout that a course is in.
#pragma once

#include <gpulab/base/files.h>

#include <vector>

namespace gpulab {

/// What git prints when it is run in `folder`, or "" if it fails or is not installed.
std::string gitOutput(const fs::path& folder, std::vector<std::string> arguments);

} // namespace gpulab
