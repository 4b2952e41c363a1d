// Lets a kernel run in turns: it keeps a record of its way, and can pause and go on.
#pragma once

#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Moves all that a work-item must remember to its frame, and fills in Kernel::frameBytes. It adds
/// blocks, so `structure` is of no use afterwards.
void splitIntoTurns(Structure& structure);

} // namespace gpulab::engine
