// The links in HTML that cmark-gfm or Doxygen wrote, where every attribute is in double quotes.
#pragma once

#include "classroom/file_tree.h"

#include <functional>

namespace gpulab {

/// A link to something in the same site.
struct LocalLink {
    std::string file;   ///< From the site's root, with no percent signs for other characters.
    std::string anchor; ///< May be empty.
};

/// Where an address in the page at `page` leads, unless that is another site.
std::optional<LocalLink> localLink(const fs::path& page, const std::string& address);

/// Calls `change` for each local `href` and `src` in the page at `path`, and puts what it returns
/// in that link's place.
std::string changeLinks(const std::string& path, std::string html,
                        const std::function<LocalLink(const LocalLink&)>& change);

/// A sentence for each link to a file or an anchor that `site` lacks.
std::vector<std::string> brokenLinks(const FileTree& site);

/// A path, as part of a URL.
std::string percentEncoded(const std::string& text);

} // namespace gpulab
