// cmark-gfm cannot do this: students do not have it, and it would lay the whole page out anew.
#include "authoring/markdown_links.h"

#include "authoring/links.h"

#include <algorithm>
#include <vector>

namespace gpulab {

namespace {

/// Where the fenced block or the span of code that begins at `at` ends, if one does. Otherwise,
/// where the run of backquotes or tildes at `at` ends.
std::size_t endOfCode(const std::string& text, std::size_t at) {
    const auto endOfRun = [&](std::size_t from) {
        return std::min(text.find_first_not_of(text[at], from), text.size());
    };
    const auto beginsLine = [&](std::size_t from) {
        return from == 0 || text.find_first_not_of(" \t>", text.rfind('\n', from - 1) + 1) == from;
    };
    const std::size_t after = endOfRun(at);
    const std::string run = text.substr(at, after - at);
    const bool fence = run.size() >= 3 && beginsLine(at) &&
                       (run[0] == '~' || text.find('`', after) >= text.find('\n', after));
    if (!fence && run[0] == '~') {
        return after;
    }
    const std::size_t limit =
        fence ? text.npos : std::min(text.find("\n\n", at), text.find("\n\r\n", at));
    for (std::size_t i = after; (i = text.find(run, i)) < limit; i = endOfRun(i)) {
        if (fence ? beginsLine(i) : endOfRun(i) == i + run.size()) {
            return endOfRun(i);
        }
    }
    return fence ? text.size() : after;
}

/// What to write for `address`, or nothing if it leads to what is gone.
std::optional<std::string> changedAddress(const std::string& path, const std::string& address,
                                          const PathChange& change) {
    const std::optional<LocalLink> link = localLink(path, address);
    if (!link) {
        return address;
    }
    const std::optional<std::string> target = change(link->file);
    if (!target) {
        return std::nullopt;
    }
    const fs::path page = change(path).value_or(path);
    if (localLink(page, address).value_or(*link).file == *target) {
        return address;
    }
    return percentEncoded(fs::path(*target).lexically_relative(page.parent_path())) +
           address.substr(std::min(address.find('#'), address.size()));
}

} // namespace

std::string relinked(const std::string& path, const std::string& markdown,
                     const PathChange& change) {
    std::string text;
    std::vector<std::size_t> open; // Where `text` has a bracket that is not closed yet.
    for (std::size_t at = 0, end = 0; at < markdown.size(); at = end) {
        const char c = markdown[at];
        end = at + 1;
        if (c == '\\') {
            ++end;
        } else if (c == '`' || c == '~') {
            end = endOfCode(markdown, at);
        } else if (c == '[') {
            open.push_back(text.size());
        } else if (markdown.compare(at, 2, "\n\n") == 0) {
            open.clear();
        } else if (c == ']' && !open.empty()) {
            const std::size_t bracket = open.back();
            open.pop_back();
            const std::size_t close = markdown.find_first_of(")\n", at);
            if (markdown[at + 1] == '(' && close != markdown.npos && markdown[close] == ')') {
                const std::size_t title = std::min(markdown.find(' ', at), close);
                const std::string address = markdown.substr(at + 2, title - at - 2);
                if (const auto changed = changedAddress(path, address, change)) {
                    text += "](" + *changed + markdown.substr(title, close + 1 - title);
                } else if (bracket > 0 && text[bracket - 1] == '!') {
                    text.erase(bracket - 1, 2);
                } else {
                    text.erase(bracket, 1);
                }
                end = close + 1;
                continue;
            }
        }
        text += markdown.substr(at, end - at);
    }
    return text;
}

} // namespace gpulab
