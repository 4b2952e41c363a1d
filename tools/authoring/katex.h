// Has KaTeX typeset a site's formulas in the reader's browser, from files that the site carries.
#pragma once

#include "authoring/doxygen.h"

namespace gpulab {

/// Where this machine has KaTeX, if it does.
fs::path katexFolder();

/// Adds KaTeX to the pages that have a formula, if any has. If this machine lacks it, the formulas
/// stay TeX, and that is one of the site's problems.
void addKatex(const Kit& kit, const std::vector<SitePage>& pages, Site& site);

} // namespace gpulab
