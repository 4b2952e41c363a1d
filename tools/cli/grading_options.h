// The options that `grade` and `bundle` share.
#pragma once

#include "classroom/grading.h"
#include "cli/command_line.h"

namespace gpulab {

void declareGradingRules(OptionParser parser, GradingRules& rules);
Option declarePlatform(OptionParser parser, const char* name, std::optional<Platform>& platform);

} // namespace gpulab
