// A roof as it is stored.
#pragma once

#include "roofline/roof.h"

#include <filesystem>

namespace gpulab {

std::string roofToJson(const Roof& roof);

/// Reads what roofToJson() wrote; the output of `roofline --json` is such a document too.
/// @throws UsageError naming the file and what is wrong with it.
Roof readRoof(const std::filesystem::path& file);

} // namespace gpulab
