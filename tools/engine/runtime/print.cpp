// The kernel's format is parsed here and never reaches the C library. Each value is printed with a
// format that this file builds.
#include "engine/runtime/print.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace gpulab::engine {
namespace {

/// A wider field, a higher precision or a longer result makes the format invalid.
constexpr int widestPrintField = 1024;
constexpr std::size_t longestPrint = 1 << 20;

/// %[flags][width][.precision][vector][length]letter
struct PrintConversion {
    std::string flags;
    int width = 0, precision = -1;
    unsigned lanes = 1;
    unsigned integerBytes = 4;
    char letter = 0;
};

bool skipPrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) {
        text.remove_prefix(prefix.size());
    }
    return found;
}

/// No digits give 0. The result stops growing just above the limit.
int takeFieldSize(std::string_view& text) {
    int number = 0;
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
        number = std::min(number * 10 + (text[0] - '0'), widestPrintField + 1);
    }
    return number;
}

/// The same where a star may stand for the next argument. That may be negative.
int takeFieldSize(std::string_view& text, std::span<const PrintArgument>& arguments) {
    if (arguments.empty() || arguments[0].type != PrintArgument::Type::Integer ||
        arguments[0].laneBytes != sizeof(int) || !skipPrefix(text, "*")) {
        return takeFieldSize(text);
    }
    int size = 0;
    std::memcpy(&size, arguments[0].data, sizeof size);
    arguments = arguments.subspan(1);
    return std::max(size, -widestPrintField - 1);
}

/// Consumes what follows a percent sign.
std::optional<PrintConversion> takeConversion(std::string_view& text,
                                              std::span<const PrintArgument>& arguments) {
    PrintConversion conversion;
    const std::string_view flags = text.substr(0, text.find_first_not_of("-+ #0"));
    for (const char flag : std::string_view("-+ #0")) {
        if (flags.find(flag) != std::string_view::npos) {
            conversion.flags += flag;
        }
    }
    text.remove_prefix(flags.size());
    conversion.width = takeFieldSize(text, arguments);
    if (conversion.width < 0) {
        conversion.flags.insert(0, "-");
        conversion.width = -conversion.width;
    }
    if (skipPrefix(text, ".")) {
        conversion.precision = takeFieldSize(text, arguments);
    }
    if (skipPrefix(text, "v")) {
        conversion.lanes = takeFieldSize(text);
        if (conversion.lanes < 2) {
            return std::nullopt;
        }
    }
    // OpenCL C has no `ll` or `z`, but drivers accept them and programs print ids with them.
    constexpr std::pair<std::string_view, unsigned> lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2},
                                                                 {"ll", 8}, {"l", 8},  {"z", 8}};
    for (const auto& [length, bytes] : lengths) {
        if (skipPrefix(text, length)) {
            conversion.integerBytes = bytes;
            break;
        }
    }
    if (text.empty() || std::max(conversion.width, conversion.precision) > widestPrintField) {
        return std::nullopt;
    }
    conversion.letter = text[0];
    text.remove_prefix(1);
    return conversion;
}

template <typename Number>
std::string printNumber(const PrintConversion& conversion, const char* length, Number value) {
    const std::string format = "%" + conversion.flags + "*.*" + length + conversion.letter;
    std::string text(2 * widestPrintField, '\0'); // The largest double has 309 digits.
    const int size = std::snprintf(text.data(), text.size(), format.c_str(), conversion.width,
                                   conversion.precision, value);
    text.resize(std::max(size, 0));
    return text;
}

std::string printPadded(const PrintConversion& conversion, std::string text) {
    const std::size_t width = conversion.width;
    if (text.size() < width) {
        text.insert(conversion.flags.starts_with('-') ? text.size() : 0, width - text.size(), ' ');
    }
    return text;
}

std::optional<double> realOfBits(std::uint64_t bits, unsigned bytes) {
    if (bytes != sizeof(float) && bytes != sizeof(double)) {
        return std::nullopt;
    }
    const double real = bytes == sizeof(float)
                            ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                            : std::bit_cast<double>(bits);
    return std::isnan(real) ? std::fabs(real) : real; // The sign of a NaN depends on the CPU.
}

std::optional<std::string> printLane(const PrintConversion& conversion,
                                     const PrintArgument& argument, unsigned lane,
                                     const StringSource& strings) {
    const auto isOneOf = [&](std::string_view letters) {
        return letters.find(conversion.letter) != std::string_view::npos;
    };
    std::uint64_t bits = 0;
    std::memcpy(&bits, argument.data + lane * argument.laneBytes, argument.laneBytes);
    if (argument.type == PrintArgument::Type::Float) {
        const std::optional<double> real = realOfBits(bits, argument.laneBytes);
        return real && isOneOf("fFeEgGaA") ? std::optional(printNumber(conversion, "", *real))
                                           : std::nullopt;
    }
    // A vector is not promoted, so its own type says how wide a lane is.
    const unsigned bytes = argument.lanes > 1
                               ? argument.laneBytes
                               : std::min(argument.laneBytes, conversion.integerBytes);
    const unsigned unused = 64 - 8 * bytes;
    if (isOneOf("di")) {
        return printNumber(conversion, "ll", static_cast<long long>(bits << unused) >> unused);
    }
    if (isOneOf("ouxX")) {
        return printNumber(conversion, "ll",
                           static_cast<unsigned long long>(bits << unused >> unused));
    }
    if (argument.lanes > 1) {
        return std::nullopt;
    }
    if (isOneOf("c")) {
        return printPadded(conversion, std::string(1, static_cast<char>(bits)));
    }
    if (isOneOf("p")) {
        return printPadded(conversion, fmt::format("{:#x}", bits));
    }
    if (isOneOf("s") && argument.type == PrintArgument::Type::Pointer) {
        if (const std::optional<std::string> text = strings(bits)) {
            const std::size_t most = conversion.precision < 0 ? text->size() : conversion.precision;
            return printPadded(conversion, text->substr(0, most));
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> formatPrint(std::string_view format,
                                       std::span<const PrintArgument> arguments,
                                       const StringSource& strings) {
    std::string text;
    while (!format.empty() && text.size() <= longestPrint) {
        if (skipPrefix(format, "%%")) {
            text += '%';
            continue;
        }
        if (!skipPrefix(format, "%")) {
            text += format[0];
            format.remove_prefix(1);
            continue;
        }
        const std::optional<PrintConversion> conversion = takeConversion(format, arguments);
        if (!conversion || arguments.empty()) {
            return std::nullopt;
        }
        const PrintArgument& argument = arguments.front();
        arguments = arguments.subspan(1);
        if (argument.lanes != conversion->lanes || argument.laneBytes == 0 ||
            argument.laneBytes > sizeof(std::uint64_t)) {
            return std::nullopt;
        }
        for (unsigned lane = 0; lane < argument.lanes; ++lane) {
            const std::optional<std::string> part = printLane(*conversion, argument, lane, strings);
            if (!part) {
                return std::nullopt;
            }
            text += (lane > 0 ? "," : "") + *part;
        }
    }
    return text.size() <= longestPrint ? std::optional(text) : std::nullopt;
}

} // namespace gpulab::engine
