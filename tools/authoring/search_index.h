// The site's search. That of Doxygen 1.9.4 knows a page only by how its title begins.
#pragma once

#include "authoring/doxygen.h"

namespace gpulab {

/// Makes each word of a title or a heading find it, unless this Doxygen has seen to that.
void addHeadingsToSearch(const std::vector<SitePage>& pages, FileTree& site);

/// Removes the searches for only classes, only files and so on. Each has files for every letter,
/// and the search for everything finds all that they do.
void dropSearchFilters(FileTree& site);

} // namespace gpulab
