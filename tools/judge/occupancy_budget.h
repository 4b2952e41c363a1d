// The one budget of the `technique` stage that is held against the prediction, and not the counts.
#pragma once

#include "result/finding.h"
#include "result/prediction.h"

namespace gpulab {

/// `budget` is the least fraction. The finding says what keeps more groups out.
std::optional<Finding> checkOccupancy(double budget, const KernelTime& kernel);

} // namespace gpulab
