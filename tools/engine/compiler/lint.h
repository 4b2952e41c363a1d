// Faults that a kernel's text shows before it runs.
#pragma once

#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Adds to the kernel's findings and warnings.
void lint(Structure& structure, bool assumesFiniteMath);

} // namespace gpulab::engine
