#include "compare/compare.h"

#include "compare/unordered.h"
#include "problem/poison.h"
#include "result/units.h"

#include <fmt/format.h>

#include <random>

namespace gpulab {
namespace {

/// The reference's operations that one sampled comparison may cost.
constexpr double samplingBudget = 4e7;

/// "c[3][17]".
std::string elementName(const detail::ArrayInfo& info, std::size_t index) {
    std::string subscripts;
    for (auto extent = info.shape.rbegin(); extent != info.shape.rend(); ++extent) {
        subscripts.insert(0, fmt::format("[{}]", index % *extent));
        index /= *extent;
    }
    return info.name + subscripts;
}

/// An integer has all its digits, since two that differ must not look alike.
std::string valueText(double value, detail::ElementType type) {
    return isReal(type) ? fmt::format("{:.7g}", value) : fmt::format("{:.10g}", value);
}

Finding strayWrites(const detail::ArrayInfo& info, const protocol::ArrayState& state) {
    return {.kind = FindingKind::OutOfBounds,
            .message = fmt::format("{} outside `{}` {} written, the first at index {}; it has {}",
                                   counted(state.strayWrites, "element"), info.name,
                                   state.strayWrites == 1 ? "was" : "were", state.firstStrayIndex,
                                   info.count())};
}

std::optional<Finding> changedInput(const JobArray& input, std::span<const std::byte> now) {
    const auto at = std::ranges::mismatch(input.data, now).in1;
    if (at == input.data.end()) {
        return std::nullopt;
    }
    const auto index = static_cast<std::size_t>(at - input.data.begin()) / sizeOf(input.info.type);
    const auto valueIn = [&](std::span<const std::byte> data) {
        return valueText(elementAt(data, input.info.type, index), input.info.type);
    };
    return Finding{.kind = FindingKind::InputModified,
                   .message = fmt::format("the input `{}` was changed: {} was {} and is now {}",
                                          input.info.name, elementName(input.info, index),
                                          valueIn(input.data), valueIn(now))};
}

/// Returns nothing if all is well, which is the case that must be quick.
std::vector<Mark> markElements(const Instance& instance, const JobArray& output,
                               std::span<const std::byte> got, std::size_t stretch) {
    const detail::ElementType type = output.info.type;
    const std::size_t count = output.info.count();
    std::mt19937_64 random(instance.samplingSeed());
    std::vector<Mark> marks;
    bool anyNonZero = false;
    for (std::size_t i = 0, sample = 0; i < count; ++i) {
        if (i % stretch == 0) {
            sample = stretch == 1 ? i : std::min(i + random() % stretch, count - 1);
        }
        const double value = elementAt(got, type, i);
        anyNonZero |= value != 0;
        const bool compared = i == sample || i + 1 == count || !std::isfinite(value);
        if (compared && !agrees(value, output.reference(i))) {
            marks.resize(count);
            marks[i] = bitsAt(got, type, i) == poisonBits(type, outputPoison) ? Mark::Unwritten
                                                                              : Mark::Wrong;
        }
    }
    // The bound on a very long sum can be wider than the sum itself.
    for (std::size_t i = 0; i < count && !anyNonZero && marks.empty(); ++i) {
        if (output.reference(i).value != 0) {
            marks.assign(count, Mark::Wrong);
        }
    }
    return marks;
}

std::string firstBadElements(const JobArray& output, std::span<const std::byte> got,
                             const std::vector<Mark>& marks) {
    std::string text;
    for (std::size_t i = 0, shown = 0; i < marks.size() && shown < 4; ++i) {
        if (marks[i] == Mark::Right) {
            continue;
        }
        ++shown;
        const Expected expected = output.reference(i);
        const double value = elementAt(got, output.info.type, i);
        text += fmt::format("{} is {}, but should be {}", elementName(output.info, i),
                            marks[i] == Mark::Unwritten ? "not written"
                                                        : valueText(value, output.info.type),
                            valueText(expected.value, output.info.type));
        if (expected.tolerance > 0 && std::isfinite(value)) {
            text += fmt::format(" ({} times the error allowed)",
                                roughly(std::abs(value - expected.value) / expected.tolerance));
        }
        text += "\n";
    }
    return text;
}

} // namespace

std::vector<Mark> marksOf(const Instance& instance, const JobArray& output,
                          std::span<const std::byte> got) {
    return markElements(instance, output, got, 1);
}

Comparison compare(const Instance& instance, const std::vector<protocol::ArrayState>& states,
                   const std::vector<std::vector<std::byte>>& arrays, Coverage coverage) {
    const auto stretch = static_cast<std::size_t>(
        coverage == Coverage::Sampled ? 1 + instance.work().operations / samplingBudget : 1);
    Comparison result;
    for (std::size_t i = 0; i < instance.arrays().size(); ++i) {
        const JobArray& array = instance.arrays()[i];
        if (states[i].strayWrites > 0) {
            result.findings.push_back(strayWrites(array.info, states[i]));
        }
        if (array.info.role != detail::Role::Output) {
            if (const auto finding =
                    states[i].sent ? changedInput(array, arrays[i]) : std::nullopt) {
                result.findings.push_back(*finding);
            }
            continue;
        }
        if (array.unordered) {
            if (const auto finding = compareUnordered(array, arrays[i])) {
                result.findings.push_back(*finding);
            }
            continue;
        }
        const std::vector<Mark> marks = markElements(instance, array, arrays[i], stretch);
        if (marks.empty()) {
            continue;
        }
        const auto wrong = static_cast<std::size_t>(std::ranges::count(marks, Mark::Wrong));
        const auto unwritten = static_cast<std::size_t>(std::ranges::count(marks, Mark::Unwritten));
        const std::string pattern =
            stretch == 1 ? patternOf(instance, array, arrays[i], marks) : "";
        if (result.pattern.empty()) {
            result.pattern = pattern;
        }
        result.findings.push_back(
            {.kind = wrong > 0 ? FindingKind::WrongResult : FindingKind::OutputNotWritten,
             .message = fmt::format("{}{} of {} in `{}` {} {}{}{}", stretch > 1 ? "at least " : "",
                                    wrong + unwritten, counted(marks.size(), "element"),
                                    array.info.name, wrong + unwritten == 1 ? "is" : "are",
                                    wrong > 0 ? "wrong" : "never written",
                                    pattern.empty() ? "" : ": ", pattern),
             .detail = firstBadElements(array, arrays[i], marks) + mapOf(array.info, marks)});
    }
    return result;
}

} // namespace gpulab
