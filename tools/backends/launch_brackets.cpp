#include "backends/launch_brackets.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace gpulab {
namespace {

constexpr const char* blanks = " \t";

/// The end of the comment or the literal that begins at `at`, or else the next place.
std::size_t skipToken(std::string_view text, std::size_t at) {
    const auto past = [&](std::string_view end, std::size_t from) {
        return std::min(text.find(end, from), text.size() - end.size()) + end.size();
    };
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
        return past(rest[1] == '/' ? "\n" : "*/", at + 2);
    }
    const bool partsDigits = at > 0 && std::isxdigit(static_cast<unsigned char>(text[at - 1])) != 0;
    if (rest[0] == '"' || (rest[0] == '\'' && !partsDigits)) {
        for (++at; at < text.size() && text[at] != rest[0] && text[at] != '\n';) {
            at += text[at] == '\\' ? 2 : 1;
        }
    }
    return at + 1;
}

/// The end of three of `bracket` from `at` on, with only blanks between them; 0 if there are not.
std::size_t endOfThree(std::string_view text, std::size_t at, char bracket) {
    for (int count = 0; count < 3; ++count, ++at) {
        at = count > 0 ? text.find_first_not_of(blanks, at) : at;
        if (at >= text.size() || text[at] != bracket) {
            return 0;
        }
    }
    return at;
}

} // namespace

std::string withJoinedBrackets(std::string source) {
    const std::string_view text = source;
    const auto join = [&](std::size_t from, std::size_t to) {
        const char bracket = source[from];
        source.replace(from, to - from, std::string(3, bracket).append(to - from - 3, ' '));
    };
    bool isOpen = false;
    for (std::size_t at = 0; at < text.size(); at = skipToken(text, at)) {
        if (const std::size_t end = endOfThree(text, at, '<'); end != 0) {
            const std::string_view before = text.substr(0, at);
            isOpen = !before.substr(0, before.find_last_not_of(blanks) + 1).ends_with("operator");
            if (isOpen) {
                join(at, end);
            }
            at = end - 1;
        } else if (const std::size_t close = isOpen ? endOfThree(text, at, '>') : 0; close != 0) {
            const std::size_t next = text.find_first_not_of(" \t\r\n\\", close);
            if (next != text.npos && text[next] == '(') {
                join(at, close);
                isOpen = false;
            }
        }
    }
    return source;
}

} // namespace gpulab
