// Doxygen 1.9.4's search knows a page only by how its title begins.
#pragma once

#include "authoring/doxygen.h"

namespace gpulab {

/// Makes each word of a title or a heading find it, unless this Doxygen has seen to that.
void addHeadingsToSearch(const std::vector<SitePage>& pages, FileTree& site);

} // namespace gpulab
