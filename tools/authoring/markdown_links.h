// The links in a Markdown file that moves, or that loses some of its neighbours.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace gpulab {

/// Says where a file or a folder is from now on, or that it is gone.
using PathChange = std::function<std::optional<std::string>(const std::string&)>;

/// `markdown`, which was at `path`, with each `[text](address)` that is not in code mended. One
/// that leads to what is gone becomes its text. `change` must know the page's own path too. All
/// paths are from one root.
std::string relinked(const std::string& path, const std::string& markdown,
                     const PathChange& change);

} // namespace gpulab
