// Gathers blocks into segments, so that the record of a work-item's way is short.
#pragma once

#include "engine/compiler/kernel.h"

namespace gpulab::engine {

/// Fills in Kernel::segments, and the places of the blocks and sites in them.
void findSegments(Kernel& kernel);

} // namespace gpulab::engine
