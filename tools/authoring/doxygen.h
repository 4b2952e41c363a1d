// Has Doxygen put pages and the reference into one site, with a tree of contents and a search.
#pragma once

#include "authoring/markdown.h"
#include "classroom/file_tree.h"

namespace gpulab {

struct SitePage {
    std::string id; ///< The page is `<id>.html`. The first of a site is `index`.
    std::string title;
    std::string parent; ///< The id under which it stands in the contents, or "".
    std::vector<PageSection> sections;
    FileTree listings; ///< Source files, shown at the end.
};

struct Site {
    FileTree files;
    std::vector<std::string> problems; ///< Undocumented names and broken links.
};

/// Any text as a page's id. Different texts give different ids.
std::string pageIdOf(const std::string& text);

/// The anchor that a section has in its page.
std::string sectionIdOf(const std::string& page, const std::string& anchor);

/// What `docs` needs and this machine lacks, with the cure.
std::optional<std::string> siteToolsProblem();

/// The reference is made from `headers`. @throws MachineError
Site runDoxygen(const Kit& kit, const std::vector<SitePage>& pages, const FileTree& headers);

} // namespace gpulab
