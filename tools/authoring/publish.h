// Writes the handout into a folder, or brings an earlier one up to date.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "report/json.h"

#include <optional>
#include <string>
#include <vector>

namespace gpulab {

struct HandoutOptions {
    std::vector<std::string> exercises; ///< To release, besides those that the folder has.
    bool all = false;
    bool allowLeaks = false;
    std::optional<bool> withKit; ///< Whether it has the kit's source. A new one has, by default.
};

struct HandoutOutcome {
    FolderChanges changes;
    std::size_t exerciseCount = 0;
    bool isNew = false; ///< The folder held no handout before.
};

/// @throws UsageError if `out` is unfit, or a solution would leak.
HandoutOutcome publishHandout(const Kit& kit, const RunOptions& run, const Course& course,
                              const fs::path& out, const HandoutOptions& options);

} // namespace gpulab
