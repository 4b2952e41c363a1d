#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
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

/// Moves `at` past one character, and returns its columns. Invalid bytes show as U+FFFD.
std::size_t nextWidth(std::string_view text, std::size_t& at) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    UChar32 c = 0;
    U8_NEXT_OR_FFFD(bytes, at, text.size(), c); // NOLINT(bugprone-*): ICU's macro.
    if ((U_GET_GC_MASK(c) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) {
        return 0;
    }
    const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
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

std::string lowercase(std::string_view text) {
    std::string lower;
    icu::StringByteSink<std::string> sink(&lower);
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8ToLower("", 0, {text.data(), static_cast<int>(text.size())}, sink, nullptr,
                              status);
    return lower;
}

std::size_t displayWidth(std::string_view text) {
    std::size_t width = 0;
    for (std::size_t at = 0; at < text.size();) {
        width += nextWidth(text, at);
    }
    return width;
}

std::string firstColumns(std::string_view text, std::size_t columns) {
    std::size_t end = 0;
    std::size_t width = 0;
    for (std::size_t at = 0; at < text.size(); end = at) {
        width += nextWidth(text, at);
        if (width > columns) {
            break;
        }
    }
    return firstBytes(text.substr(0, end), 16 * columns); // Or combining marks would have no limit.
}

std::string firstBytes(std::string_view text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() && U8_IS_TRAIL(text[bytes])) {
        --bytes;
    }
    return std::string(text.substr(0, bytes));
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
