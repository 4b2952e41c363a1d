// A package for a hosted autograder: the kit's source, some exercises, and the platform's scripts.
#pragma once

#include "backends/kit.h"
#include "classroom/platforms.h"

namespace gpulab {

/// Returns a zip file. Its scripts pass `flags` to `gpulab grade`. Of the solutions' folders it
/// holds only private.toml.
std::string bundleOf(const Kit& kit, const Course& course, const std::vector<Exercise>& exercises,
                     Platform platform, const std::vector<std::string>& flags);

} // namespace gpulab
