// Accesses that cannot race in local memory, which are most of those in a tiled kernel.
#pragma once

#include "engine/compiler/kernel.h"

namespace gpulab::engine {

/// Sets Site::isQuiet. It holds as long as a group keeps to the same barriers.
void findQuietSites(Kernel& kernel);

} // namespace gpulab::engine
