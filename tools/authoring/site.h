// The course's web site: lab sheets, the manual and the reference.
#pragma once

#include "authoring/doxygen.h"
#include "backends/run_options.h"

namespace gpulab {

struct SiteOptions {
    bool solutions = false;
    bool timed = true; ///< Whether the solutions are run, for the plots.
    bool allowLeaks = false;
};

/// @throws MachineError if a tool is missing; UsageError if a solution would leak.
Site siteOf(const Kit& kit, const RunOptions& run, const Course& course,
            const std::vector<Exercise>& exercises, const SiteOptions& options);

} // namespace gpulab
