// Advice on a line's wasteful requests, from where the lanes' addresses lie.
#pragma once

#include "result/profile.h"

namespace gpulab {

/// What was seen, why it costs, and what would cure it. Both are in OpenCL's words, and empty if
/// there is no such request.
std::string sectorAdvice(const WastefulRequests& seen, const GpuModel& model);
std::string bankAdvice(const WastefulRequests& seen, const GpuModel& model);

} // namespace gpulab
