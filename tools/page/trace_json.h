// A trace as the page's scripts read it. assets/trace.js describes the members.
#pragma once

#include "result/trace.h"

namespace gpulab {

std::string traceJson(const GroupTrace& trace, Language language);

} // namespace gpulab
