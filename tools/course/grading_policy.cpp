#include "course/grading_policy.h"

#include "course/course.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {

double LatePolicy::pointsLeft(double points, double maximum, int daysLate) const {
    if (refuses(daysLate)) {
        return 0;
    }
    return std::max(0.0, points - (ofEarned ? points : maximum) * percentPerDay * daysLate / 100);
}

double pointsOf(const std::vector<HandPart>& parts) {
    double sum = 0;
    for (const HandPart& part : parts) {
        sum += part.points;
    }
    return sum;
}

LatePolicy readLatePolicy(const TomlTable& table, const LatePolicy& fallback) {
    if (!table.has("late")) {
        return fallback;
    }
    const TomlTable late = table.table("late");
    late.allowOnly({"grace-minutes", "percent-per-day", "percent-of", "cutoff-days"});
    const std::string base = late.text("percent-of", "maximum");
    if (base != "maximum" && base != "earned") {
        late.fail("percent-of", R"(must be "maximum" or "earned")");
    }
    return {.graceMinutes = late.wholeNumber("grace-minutes", 0, 100'000, 0),
            .percentPerDay = late.number("percent-per-day", 0, 100, 0),
            .ofEarned = base == "earned",
            .cutoffDays = late.wholeNumber("cutoff-days", 0, 365, LatePolicy::noCutoff)};
}

std::vector<HandPart> readHandParts(const TomlTable& table) {
    // Each names a column of points.csv, where case and punctuation do not matter.
    std::set<std::string> titles{"student", "exercise", "adjustment", "comment"};
    std::vector<HandPart> parts;
    for (const TomlTable& entry : table.tables("by-hand")) {
        entry.allowOnly({"name", "points"});
        parts.push_back({entry.text("name"), entry.number("points", 0.001, 1e6)});
        if (!isPlainName(parts.back().name)) {
            entry.fail("name", "must be one word, in letters, digits, '-', '_' and '.'");
        }
        std::string title = lowercase(parts.back().name);
        std::erase_if(title, [](unsigned char c) { return std::isalnum(c) == 0; });
        if (!titles.insert(title).second) {
            entry.fail("name", "is already a column of points.csv. Choose another");
        }
    }
    return parts;
}

std::string gradingPolicyText(const LatePolicy& late, const std::vector<HandPart>& parts) {
    std::string text;
    if (late.deducts()) {
        const bool cutsOff = late.cutoffDays != LatePolicy::noCutoff;
        text += fmt::format(
            "late = {{ grace-minutes = {}, percent-per-day = {}, percent-of = \"{}\"{} }}\n",
            late.graceMinutes, late.percentPerDay, late.ofEarned ? "earned" : "maximum",
            cutsOff ? fmt::format(", cutoff-days = {}", late.cutoffDays) : "");
    }
    std::vector<std::string> entries;
    entries.reserve(parts.size());
    for (const HandPart& part : parts) {
        entries.push_back(fmt::format("{{ name = \"{}\", points = {} }}", part.name, part.points));
    }
    return parts.empty() ? text : text + fmt::format("by-hand = [{}]\n", fmt::join(entries, ", "));
}

} // namespace gpulab
