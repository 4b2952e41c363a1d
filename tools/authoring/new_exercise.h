// Adds a small, complete exercise to a course, for an instructor to change.
#pragma once

#include "backends/kit.h"
#include "report/json.h"

namespace gpulab {

/// `path` is `<unit>/<id>`. If `root` holds no course, one is started. On failure nothing changes.
/// The exercise is written in each language that the course allows.
/// @throws UsageError if the name is unfit or taken.
FolderChanges addExercise(const Kit& kit, const fs::path& root, const std::string& path);

} // namespace gpulab
