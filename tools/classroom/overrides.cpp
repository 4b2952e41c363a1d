#include "classroom/overrides.h"

#include "classroom/csv.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

struct OverrideColumns {
    std::size_t row = 0; ///< The header's.
    std::size_t student = 0, exercise = 0, points = 0, reason = 0;
    std::size_t count = 0;
};

OverrideColumns findOverrideColumns(const Csv& csv) {
    for (std::size_t row = 0; row < std::min<std::size_t>(csv.rows(), 30); ++row) {
        const auto student = csv.column({"student"}, row);
        const auto exercise = csv.column({"exercise"}, row);
        const auto points = csv.column({"points"}, row);
        std::size_t count = csv.columns(row);
        while (count > 0 && csv.cell(row, count - 1).empty()) {
            --count;
        }
        if (student && exercise && points) {
            return {
                row,  *student, *exercise, *points, csv.column({"reason"}, row).value_or(SIZE_MAX),
                count};
        }
    }
    throw UsageError(csv.placeOf(0) + ": the header must be student,exercise,points,reason");
}

/// "7.5", "75%" or "7.5/10". Only the last form may exceed the maximum, as extra credit.
double pointsIn(const std::string& text, double maximum, const Csv& csv) {
    const std::size_t end = std::min(text.find_first_of("/%"), text.size());
    const std::optional<double> number = csv.numberIn(trimmed(text.substr(0, end)));
    const std::string rest = text.substr(end);
    const bool fraction = rest.starts_with('/') && csv.numberIn(trimmed(rest.substr(1))) == maximum;
    if (!(number >= 0) || !(rest.empty() || rest == "%" || fraction)) {
        throw UsageError(
            fmt::format("the points are '{}'. Write a number from 0 to {:g}.", text, maximum));
    }
    const double points = rest == "%" ? *number * maximum / 100 : *number;
    if (points > maximum && !fraction) {
        throw UsageError(fmt::format("{0} is more than the exercise's {1:g} points. Write a share "
                                     "with a % sign, or extra credit as {2:g}/{1:g}.",
                                     text, maximum, maximum + 1));
    }
    return points;
}

/// A reason that was typed with commas and no quotes runs on beyond the last column.
std::string reasonIn(const Csv& csv, std::size_t row, const OverrideColumns& columns) {
    const std::string next = csv.cell(row, columns.points + 1);
    const std::string points = csv.cell(row, columns.points);
    const auto isWhole = [](const std::string& text) {
        return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
    };
    if (csv.separator() == ',' && isWhole(points) && isWhole(next) &&
        columns.points + 1 != columns.student) {
        throw UsageError(fmt::format("{0},{1} could be {0}.{1} points, or {0} points and then "
                                     "\"{1}\". Write {0}.{1}, or a reason in words.",
                                     points, next));
    }
    std::string reason = csv.cell(row, columns.reason);
    for (std::size_t column = columns.count; column < csv.columns(row); ++column) {
        const std::string more = csv.cell(row, column);
        if (!more.empty() && columns.reason + 1 != columns.count) {
            throw UsageError("the row has more cells than the header. Put quotes around a cell "
                             "with a comma.");
        }
        if (!more.empty()) {
            reason += fmt::format("{} {}", csv.separator(), more);
        }
    }
    return reason;
}

void addOverride(Overrides& overrides, const Csv& csv, std::size_t row,
                 const OverrideColumns& columns, const std::map<std::string, double>& maxima,
                 const Students& students) {
    const std::string word = csv.cell(row, columns.student);
    const std::string id = csv.cell(row, columns.exercise);
    const auto exercise =
        std::ranges::find(maxima, caseFolded(id), [](auto& m) { return caseFolded(m.first); });
    if (word.empty() || id.empty()) {
        throw UsageError("a row needs a student, an exercise and points");
    }
    if (exercise == maxima.end()) {
        std::vector<std::string_view> ids;
        ids.reserve(maxima.size());
        for (const auto& [known, maximum] : maxima) {
            ids.push_back(known);
        }
        throw UsageError(fmt::format(
            "a name with a comma needs quotes around it, and the course has no exercise '{}'{}", id,
            suggestion(id, ids)));
    }
    Override set{pointsIn(csv.cell(row, columns.points), exercise->second, csv),
                 reasonIn(csv, row, columns), csv.placeOf(row)};
    set.row = contentHash(
        fmt::format("{}\n{}\n{}\n{}", caseFolded(word), exercise->first, set.points, set.reason));
    for (const StudentIndex student : students.named(word)) {
        if (const auto [known, fresh] = overrides.emplace(std::pair(student, exercise->first), set);
            !fresh) {
            throw UsageError(fmt::format("{} sets {} for {} too. Keep one of the two rows.",
                                         known->second.place, exercise->first,
                                         students[student].key));
        }
    }
}

} // namespace

Overrides readOverrides(const fs::path& file, const std::map<std::string, double>& maxima,
                        const Students& students) {
    const std::string bytes = fs::exists(file) ? readFile(file) : "";
    const Csv csv(trimmed(bytes).size() <= 3 ? overridesHeader : bytes, file);
    const OverrideColumns columns = findOverrideColumns(csv);
    Overrides overrides;
    for (std::size_t row = columns.row + 1; row < csv.rows(); ++row) {
        try {
            if (!csv.isBlank(row) && !csv.cell(row, 0).starts_with('#')) {
                addOverride(overrides, csv, row, columns, maxima, students);
            }
        } catch (const UsageError& error) {
            throw UsageError(csv.placeOf(row) + ": " + error.what());
        }
    }
    return overrides;
}

} // namespace gpulab
