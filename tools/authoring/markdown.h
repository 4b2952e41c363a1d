// Markdown, read as GitHub reads it. Doxygen's own reader takes much plain text for commands.
#pragma once

#include <string>
#include <vector>

namespace gpulab {

/// A heading and what follows it, up to the next.
struct PageSection {
    int level = 0;      ///< 0 for what comes before any heading.
    std::string title;  ///< Plain text.
    std::string anchor; ///< As GitHub makes it, and different from the page's others.
    std::string html;
    std::string titleHtml; ///< Only for a title with a formula, a superscript or a subscript.
};

/// Links that run code are dropped, and so is all raw HTML but <sup> and <sub>.
/// @throws MachineError if cmark-gfm fails.
std::vector<PageSection> sectionsOf(const std::string& markdown);

/// Any text as Markdown that shows it as it is, on one line.
std::string markdownText(const std::string& text);

/// The text that a piece of cmark-gfm's or Doxygen's HTML shows.
std::string textOfHtml(const std::string& html);

} // namespace gpulab
