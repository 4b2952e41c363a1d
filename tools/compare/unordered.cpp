#include "compare/unordered.h"

#include "problem/poison.h"
#include "result/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {
namespace {

using Integers = std::vector<std::int64_t>;

/// Both must be sorted.
Integers without(const Integers& all, const Integers& part) {
    Integers rest;
    std::ranges::set_difference(all, part, std::back_inserter(rest));
    return rest;
}

std::string lineOf(const char* title, Integers values) {
    constexpr std::size_t mostShown = 8;
    values.erase(std::ranges::unique(values).begin(), values.end());
    if (values.empty()) {
        return "";
    }
    return fmt::format("{}: {}{}\n", title,
                       fmt::join(std::span(values).first(std::min(values.size(), mostShown)), ", "),
                       values.size() > mostShown ? ", ..." : "");
}

} // namespace

std::optional<Finding> compareUnordered(const JobArray& output, std::span<const std::byte> got) {
    const detail::ElementType type = output.info.type;
    Integers values;
    Integers expected;
    Integers unwritten;
    for (std::size_t i = 0; i < output.info.count(); ++i) {
        values.push_back(static_cast<std::int64_t>(elementAt(got, type, i)));
        expected.push_back(static_cast<std::int64_t>(output.reference(i).value));
        if (bitsAt(got, type, i) == poisonBits(type, outputPoison)) {
            unwritten.push_back(values.back());
        }
    }
    std::ranges::sort(values);
    std::ranges::sort(expected);
    const Integers missing = without(expected, values);
    if (missing.empty()) {
        return std::nullopt;
    }
    Integers repeated;
    Integers foreign;
    for (const std::int64_t value : without(without(values, expected), unwritten)) {
        (std::ranges::binary_search(expected, value) ? repeated : foreign).push_back(value);
    }
    const std::size_t empty = missing.size() - repeated.size() - foreign.size();
    return Finding{
        .kind = empty == missing.size() ? FindingKind::OutputNotWritten : FindingKind::WrongResult,
        .message = fmt::format(
            "`{}` lacks {} of its {}, which may come in any order{}", output.info.name,
            missing.size(), counted(expected.size(), "value"),
            empty > 0 ? fmt::format("; {} never written",
                                    counted(empty, "element") + (empty == 1 ? " is" : " are"))
                      : ""),
        .detail = lineOf("missing", missing) + lineOf("there too often", repeated) +
                  lineOf("should not be there", foreign)};
}

} // namespace gpulab
