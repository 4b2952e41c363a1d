#include "authoring/doxygen.h"

#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gpulab/base/text.h>

#include <algorithm>
#include <sstream>

namespace gpulab {

namespace {

fs::path themeFolder() {
    return environmentValue("GPULAB_DOXYGEN_THEME", "/usr/share/doxygen-awesome-css");
}

/// Doxygen has no escape that holds in a heading, the contents and the search alike. So the
/// punctuation of a title passes through it as characters for private use, U+E000 and up.
std::string disguised(const std::string& title) {
    std::string text;
    for (const char c : oneLine(title)) {
        const bool lone = c == '-' && !text.empty() && !text.ends_with('-');
        text += std::ispunct(static_cast<unsigned char>(c)) == 0 || lone
                    ? std::string(1, c)
                    : std::string{'\xEE', static_cast<char>(0x80 | c >> 6),
                                  static_cast<char>(0x80 | (c & 63))};
    }
    return text;
}

std::string undisguised(const std::string& path, std::string text) {
    // The scripts of the contents hold text, and those of the search hold HTML.
    const bool plain = path.ends_with(".js") && !path.starts_with("search/");
    for (std::size_t at = 0; (at = text.find('\xEE', at)) != text.npos; ++at) {
        if (at + 2 < text.size() && (text[at + 1] & 0xFE) == 0x80) {
            const int c = (text[at + 1] & 1) << 6 | (text[at + 2] & 63);
            text.replace(at, 3, plain ? fmt::format("\\u{:04X}", c) : fmt::format("&#{};", c));
        }
    }
    return text;
}

/// Adds the page to `input`: its headings as commands, and all else as files to include.
std::string commandsFor(const SitePage& page, const std::vector<SitePage>& pages, FileTree& input) {
    std::string text = page.id == "index"
                           ? fmt::format("\\mainpage {}\n", disguised(page.title))
                           : fmt::format("\\page {} {}\n", page.id, disguised(page.title));
    const auto part = [&](const std::string& bytes, const std::string& ending) {
        const std::string name = fmt::format("part{}{}", input.size(), ending);
        input["parts/" + name] = bytes;
        return name;
    };
    bool inSection = false;
    for (const PageSection& section : page.sections) {
        const std::string id = sectionIdOf(page.id, section.anchor);
        if (section.level > 0) {
            const bool nested = section.level == 3 && inSection;
            text += fmt::format("\n\\{} {} {}\n", nested ? "subsection" : "section", id,
                                disguised(section.title));
            inSection = true;
        }
        text +=
            fmt::format("\n\\htmlinclude[block] {}\n",
                        part("<div class=\"markdown\">\n" + section.html + "</div>\n", ".html"));
    }
    for (const auto& [name, source] : page.listings) {
        text += fmt::format("\n<h3>{}</h3>\n\\includelineno {}\n", disguised(name),
                            part(printable(decodeText(source)), ".cpp"));
    }
    // The page's own text has links to these. This list only orders the contents.
    text += "\n<div class=\"subpages\">\n";
    for (const SitePage& other : pages) {
        if (other.parent == page.id) {
            text += fmt::format("\\subpage {}\n", other.id);
        }
    }
    return "/**\n" + text + "</div>\n*/\n";
}

/// Those of the paragraphs in `comments` whose namespace is in use. Each makes a page.
std::string commentsOnNamespacesIn(const FileTree& headers, const std::string& comments) {
    constexpr std::string_view start = "/// @";
    std::string kept;
    bool isUsed = false;
    std::istringstream lines(comments);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(start)) {
            isUsed = std::ranges::any_of(headers, [&](const auto& header) {
                return header.second.find(line.substr(start.size())) != std::string::npos;
            });
        }
        kept += isUsed ? line + "\n" : "";
    }
    return kept;
}

/// Doxygen takes a heading as plain text only.
void restoreHeadings(const SitePage& page, std::string& html) {
    for (const PageSection& section : page.sections) {
        const std::string anchor =
            fmt::format(" id=\"{}\"></a>", sectionIdOf(page.id, section.anchor));
        if (std::size_t at = html.find(anchor); at != html.npos && !section.titleHtml.empty()) {
            at += anchor.size();
            html.replace(at, html.find("</h", at) - at, section.titleHtml);
        }
    }
}

} // namespace

std::string pageIdOf(const std::string& text) {
    std::string id;
    for (const unsigned char c : text) {
        const bool lone = c == '-' && !id.ends_with('-');
        id += std::islower(c) != 0 || std::isdigit(c) != 0 || lone
                  ? std::string(1, static_cast<char>(c))
                  : fmt::format("_{:02x}", c);
    }
    return id;
}

std::string sectionIdOf(const std::string& page, const std::string& anchor) {
    return page + "_s" + pageIdOf(anchor);
}

std::optional<std::string> siteToolsProblem() {
    std::vector<std::string> missing;
    for (const char* program : {"doxygen", "cmark-gfm"}) {
        if (findProgram(program).empty()) {
            missing.push_back(program);
        }
    }
    if (!fs::exists(themeFolder() / "doxygen-awesome.css")) {
        missing.emplace_back("doxygen-awesome-css (or set GPULAB_DOXYGEN_THEME to its folder)");
    }
    if (missing.empty()) {
        return std::nullopt;
    }
    return fmt::format("install the packages {}", fmt::join(missing, ", "));
}

Site runDoxygen(const Kit& kit, const std::vector<SitePage>& pages, const FileTree& headers) {
    FileTree input;
    addFiles(input, kit.data("templates") / "site", "");
    fillIn(input, {{"TITLE", disguised(pages.front().title)}});
    addFiles(input, themeFolder() / "doxygen-awesome.css", "doxygen-awesome.css");
    for (const auto& [name, text] : headers) {
        input["include/" + name] = text;
    }
    input["reference.dox"] = commentsOnNamespacesIn(headers, input["reference.dox"]);
    std::string commands;
    for (const SitePage& page : pages) {
        commands += commandsFor(page, pages, input);
    }
    input["pages.dox"] = commands;

    const ScratchFolder scratch;
    for (const auto& [path, bytes] : input) {
        writeFile(scratch.path() / path, bytes);
    }
    const ProcessResult outcome = runCommand({.arguments = {"doxygen", "Doxyfile"},
                                              .folder = scratch.path(),
                                              .limits = {.time = Seconds(600)}});
    if (!outcome.succeeded()) {
        throw MachineError("doxygen failed: " + outcome.output.substr(0, 2000));
    }

    Site site;
    addFiles(site.files, scratch.path() / "html", "");
    for (auto& [path, bytes] : site.files) {
        if (path.ends_with(".html") || path.ends_with(".js")) {
            bytes = undisguised(path, bytes);
        }
    }
    for (const SitePage& page : pages) {
        restoreHeadings(page, site.files.at(page.id + ".html"));
    }
    std::istringstream warnings(readFile(scratch.path() / "warnings.txt"));
    for (std::string line; std::getline(warnings >> std::ws, line);) {
        const std::string prefix = fs::canonical(scratch.path()) / "include/";
        site.problems.push_back(line.substr(line.starts_with(prefix) ? prefix.size() : 0));
    }
    return site;
}

} // namespace gpulab
