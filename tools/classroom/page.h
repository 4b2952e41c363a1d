// Pages from the templates in pages/.
#pragma once

#include "backends/kit.h"
#include "report/json_document.h"

namespace gpulab {

/// Every string of `data` stays text. Numbers must be formatted already.
std::string renderPage(const Kit& kit, const std::string& name, const Json& data);

/// For the `src` of an image, in which an SVG can run no script.
std::string svgDataUrl(const std::string& svg);

} // namespace gpulab
