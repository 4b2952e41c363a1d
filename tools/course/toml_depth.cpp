#include "course/toml_depth.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

constexpr int maxNesting = 16;

/// The position of the last character of the string that opens at `start`.
std::size_t endOfString(std::string_view toml, std::size_t start) {
    const char quote = toml[start];
    const bool multiline = toml.substr(start, 3) == std::string(3, quote);
    const std::string closing(multiline ? 3 : 1, quote);
    std::size_t at = start + closing.size();
    while (at < toml.size() && toml.substr(at, closing.size()) != closing) {
        at += quote == '"' && toml[at] == '\\' ? 2 : 1;
    }
    // The text of a multiline string may itself end in quotes.
    return multiline ? std::min(toml.find_first_not_of(quote, at), toml.size()) - 1 : at;
}

} // namespace

void refuseDeepNesting(std::string_view toml, const std::string& fileName) {
    int brackets = 0;
    int dots = 0;
    for (std::size_t at = 0; at < toml.size(); ++at) {
        const char c = toml[at];
        if (c == '"' || c == '\'') {
            at = endOfString(toml, at);
        } else if (c == '#') {
            at = std::min(toml.find('\n', at), toml.size()) - 1;
        } else if (c == '[' || c == '{') {
            ++brackets;
        } else if (c == ']' || c == '}') {
            brackets = std::max(brackets - 1, 0);
        } else if (c == '.') {
            ++dots;
        } else if (c == '\n' || c == ',' || c == '=') {
            dots = 0;
        }
        if (brackets > maxNesting || dots > maxNesting) {
            throw UsageError(fmt::format(
                "{}:{}: this is nested more than {} deep. Look for brackets that are never "
                "closed, or a key with too many dots.",
                fileName, 1 + std::ranges::count(toml.substr(0, at), '\n'), maxNesting));
        }
    }
}

} // namespace gpulab
