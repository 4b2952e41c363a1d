// The course's web site: lab sheets, the manual and the reference.
#pragma once

#include "authoring/doxygen.h"
#include "backends/run_options.h"
#include "report/json.h"

namespace gpulab {

struct SiteOptions {
    bool solutions = false;
    bool timed = true; ///< Whether the solutions are run, for the plots.
    bool allowLeaks = false;
    bool fullReference = false; ///< With the libraries that no exercise uses.
};

/// Writes the site into `out`, or brings an earlier one up to date. With no `ids`, it has every
/// exercise. The site's problems are the result's warnings.
/// @throws UsageError if `out` is unfit or a solution would leak; MachineError if a tool is
/// missing.
FolderChanges publishSite(const Kit& kit, const RunOptions& run, const Course& course,
                          const fs::path& out, const std::vector<std::string>& ids,
                          const SiteOptions& options);

} // namespace gpulab
