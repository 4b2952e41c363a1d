// The headers that the site's reference is made from.
#pragma once

#include "classroom/file_tree.h"

namespace gpulab {

/// All the headers of the kit's libraries, by the names that include them.
FileTree libraryHeaders(const Kit& kit);

/// Those of `headers` that the sheets, the starters, the problems' headers or the solutions name,
/// in a language that is offered, and those that they include in turn.
FileTree headersUsedBy(const std::vector<Exercise>& exercises, const FileTree& headers);

} // namespace gpulab
