// Pages from the templates in assets/. Each is one file, with its styles and scripts inside.
#pragma once

#include "backends/kit.h"
#include "report/json_document.h"

namespace gpulab {

/// Every string of `data` stays text. Numbers must be formatted already. The browser is told to run
/// no script but `scripts`, which are files of assets/, and with `data["live"]` local files too.
std::string renderPage(const Kit& kit, const std::string& name, const Json& data,
                       const std::vector<std::string>& scripts = {});

/// HTML that shows `text` as it is, but for pairs of backquotes, which become code.
std::string htmlWithCode(const std::string& text);

/// For the `src` of an image, in which an SVG can run no script.
std::string svgDataUrl(const std::string& svg);

} // namespace gpulab
