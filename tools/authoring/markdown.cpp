#include "authoring/markdown.h"

#include "authoring/markdown_extras.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>
#include <gpulab/base/text.h>

#include <cstring>
#include <sstream>

namespace gpulab {

namespace {

std::string htmlOf(const std::string& markdown) {
    const ScratchFolder scratch;
    writeFile(scratch.path() / "page.md", markdown);
    const ProcessResult outcome =
        runCommand({.arguments = {"cmark-gfm", "--validate-utf8", "-e", "table", "-e",
                                  "strikethrough", "-e", "autolink", "-e", "tasklist", "page.md"},
                    .folder = scratch.path(),
                    .limits = {.outputBytes = 64 << 20}});
    if (!outcome.succeeded()) {
        throw MachineError("cmark-gfm failed: " + firstBytes(outcome.output, 500));
    }
    return outcome.output;
}

std::string anchorOf(const std::string& title) {
    std::string anchor;
    for (const unsigned char c : lowercase(title)) {
        if (c == ' ' || c == '-' || c == '_' || c >= 0x80 || std::isalnum(c) != 0) {
            anchor += c == ' ' ? '-' : static_cast<char>(c);
        }
    }
    return anchor;
}

} // namespace

std::vector<PageSection> sectionsOf(const std::string& markdown) {
    std::vector<PageSection> sections(1);
    std::map<std::string, int> seen;
    int depth = 0; // A heading in a list or a quotation stays there.
    std::istringstream lines(htmlWithExtras(decodeText(markdown), htmlOf));
    for (std::string line; std::getline(lines, line);) {
        for (const char* tag : {"blockquote", "ul", "ol"}) {
            depth += line.starts_with(fmt::format("<{}", tag)) ? 1 : 0;
            depth -= line.starts_with(fmt::format("</{}", tag)) ? 1 : 0;
        }
        const int level = line.starts_with("<h") ? line[2] - '0' : 0;
        if (depth == 0 && level >= 1 && level <= 3 &&
            line.ends_with(fmt::format("</h{}>", level))) {
            const std::string title = textOfHtml(line);
            const std::string anchor = anchorOf(title);
            const int earlier = seen[anchor]++;
            sections.push_back(
                {level, title, earlier == 0 ? anchor : fmt::format("{}-{}", anchor, earlier)});
            if (hasFormula(line) || line.find("<su") != line.npos) {
                sections.back().titleHtml = line.substr(4, line.size() - 9);
            }
        } else {
            sections.back().html += line + "\n";
        }
    }
    return sections;
}

std::string markdownText(const std::string& text) {
    std::string escaped;
    for (const char c : oneLine(text)) {
        escaped.append(std::strchr("\\`*_[]<>&|~#$", c) != nullptr ? 1 : 0, '\\') += c;
    }
    return escaped;
}

std::string textOfHtml(const std::string& html) {
    constexpr std::pair<std::string_view, char> entities[] = {
        {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&#x27;", '\''}};
    std::string text;
    for (std::size_t at = 0; at < html.size(); ++at) {
        if (html[at] == '<') {
            at = std::min(html.find('>', at), html.size());
            continue;
        }
        text += html[at];
        for (const auto& [entity, character] : entities) {
            if (html.compare(at, entity.size(), entity) == 0) {
                text.back() = character;
                at += entity.size() - 1;
                break;
            }
        }
    }
    return text;
}

} // namespace gpulab
