// The small program in an exercise's demo/ folder, which the site shows step by step.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/course.h"

namespace gpulab {

/// The page that `gpulab run --html` writes of it, in the exercise's language if it is there in
/// that one. Nothing if there is no such program.
/// @throws UsageError if it runs no kernel, and MachineError.
std::optional<std::string> demoPageOf(const Kit& kit, const RunOptions& run,
                                      const Exercise& exercise);

} // namespace gpulab
