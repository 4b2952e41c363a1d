// Compares an output whose elements may come in any order.
#pragma once

#include "problem/instance.h"
#include "result/finding.h"

namespace gpulab {

/// Each value must be there as often as in the reference.
std::optional<Finding> compareUnordered(const JobArray& output, std::span<const std::byte> got);

} // namespace gpulab
