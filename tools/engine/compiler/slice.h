// The model needs to know where a kernel goes and what it touches, and not what it computes.
#pragma once

#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Deletes all that decides no branch and no address, but for the accesses of global and local
/// memory. The blocks stay as they are, with the steps that are left.
void slice(Structure& structure);

} // namespace gpulab::engine
