#include "authoring/links.h"

#include "authoring/markdown.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

namespace gpulab {

namespace {

std::string percentDecoded(std::string text) {
    for (std::size_t at = 0; (at = text.find('%', at)) != text.npos && at + 2 < text.size(); ++at) {
        unsigned byte = 0;
        if (const char* digits = &text[at + 1];
            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            text.replace(at, 3, 1, static_cast<char>(byte));
        }
    }
    return text;
}

} // namespace

std::optional<LocalLink> localLink(const fs::path& page, const std::string& address) {
    const std::size_t hash = std::min(address.find('#'), address.size());
    const std::string file = address.substr(0, std::min(hash, address.find('?')));
    if (address.empty() || file.starts_with("//") || file.find(':') < file.find('/')) {
        return std::nullopt;
    }
    return LocalLink{file.empty() ? page
                                  : (page.parent_path() / percentDecoded(file)).lexically_normal(),
                     percentDecoded(address.substr(std::min(hash + 1, address.size())))};
}

std::string percentEncoded(const std::string& text) {
    std::string encoded;
    for (const unsigned char c : text) {
        encoded += std::isalnum(c) != 0 || (c != 0 && std::strchr("-_./", c) != nullptr)
                       ? std::string(1, static_cast<char>(c))
                       : fmt::format("%{:02X}", c);
    }
    return encoded;
}

std::string changeLinks(const std::string& path, std::string html,
                        const std::function<LocalLink(const LocalLink&)>& change) {
    for (const std::string_view attribute : {" href=\"", " src=\""}) {
        for (std::size_t at = 0; (at = html.find(attribute, at)) != html.npos;) {
            at += attribute.size();
            const std::size_t length = html.find('"', at) - at;
            if (const auto link = localLink(path, textOfHtml(html.substr(at, length)))) {
                const LocalLink to = change(*link);
                html.replace(at, length,
                             percentEncoded(to.file) + (to.anchor.empty() ? "" : "#") +
                                 percentEncoded(to.anchor));
            }
        }
    }
    return html;
}

std::vector<std::string> brokenLinks(const FileTree& site) {
    std::set<std::string> broken;
    const auto exists = [&](const LocalLink& link) {
        const auto target = site.find(link.file);
        return target != site.end() &&
               (link.anchor.empty() || !link.file.ends_with(".html") ||
                target->second.find(" id=\"" + link.anchor + '"') != std::string::npos ||
                target->second.find(" name=\"" + link.anchor + '"') != std::string::npos);
    };
    for (const auto& file : site) {
        const std::string& path = file.first;
        changeLinks(path, path.ends_with(".html") ? file.second : "", [&](const LocalLink& link) {
            if (!exists(link)) {
                broken.insert(fmt::format("{} links to {}{}{}, which is not in the site", path,
                                          link.file, link.anchor.empty() ? "" : "#", link.anchor));
            }
            return link;
        });
    }
    return {broken.begin(), broken.end()};
}

} // namespace gpulab
