// What GitHub shows and cmark-gfm does not: formulas, <sup>, <sub> and alerts such as `> [!NOTE]`.
#pragma once

#include <functional>
#include <string>

namespace gpulab {

/// Turns Markdown into HTML, and drops the raw HTML in it.
using MarkdownRenderer = std::function<std::string(const std::string&)>;

/// The HTML of `markdown`, which has LF line ends. A formula becomes its TeX, as the text of an
/// element of the class `math`. Code comes out as `render` alone would have it.
std::string htmlWithExtras(const std::string& markdown, const MarkdownRenderer& render);

bool hasFormula(const std::string& html);

} // namespace gpulab
