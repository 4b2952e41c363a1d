// Adds files and entries to an instructor's course, for `new` and `borrow`.
#pragma once

#include "classroom/file_tree.h"
#include "report/json.h"

namespace gpulab {

/// The course in `root`, or one with no exercises if there is none yet. @throws UsageError
Course courseOrEmpty(const fs::path& root);

/// Whether something other than `bytes` is at `file`. Line ends do not count.
bool holdsOtherThan(const fs::path& file, const std::string& bytes);

/// Writes those of `files` that `root` lacks, and lists each `<unit>/<id>` of `paths` last in
/// course.toml, which is started if need be. On failure nothing changes.
/// @throws UsageError, MachineError
FolderChanges addToCourse(const fs::path& root, const FileTree& files,
                          const std::vector<std::string>& paths);

} // namespace gpulab
