#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace gpulab {
namespace {

/// Not ICU's ucsdet_detect(), which guesses from statistics: it takes English prose in UTF-8 with
/// one accent for Latin-1, and a table in Windows-1252 for UTF-16. Either would change a mark.
const char* encodingOf(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return "UTF-16";
    }
    return toUtf8(bytes, "UTF-8") == bytes ? "UTF-8" : "windows-1252";
}

std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

std::string toUtf8(std::string_view bytes, const char* encoding) {
    std::string text;
    icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), encoding).toUTF8String(text);
    return text;
}

std::string decodeText(std::string_view bytes) {
    if (constexpr std::string_view mark = "\uFEFF"; bytes.starts_with(mark)) {
        bytes.remove_prefix(mark.size());
    }
    const std::string text = toUtf8(bytes, encodingOf(bytes));
    std::string clean;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r') {
            clean += text[i];
        } else if (text[i + 1] != '\n') {
            clean += '\n';
        }
    }
    if (!clean.ends_with('\n')) {
        clean += '\n';
    }
    return clean;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
    const auto distance = [&](std::string_view other) { return editDistance(word, other); };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (nearest != known.end() && distance(*nearest) <= 2) {
        return fmt::format(". Did you mean '{}'?", *nearest);
    }
    return fmt::format(". Choose from: {}", fmt::join(known, ", "));
}

} // namespace gpulab
