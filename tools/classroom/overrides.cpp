#include "classroom/overrides.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>

namespace gpulab {

namespace {

/// A reason that was typed with commas and no quotes runs on beyond the last column.
std::string reasonIn(const InstructorTable& table, std::size_t row) {
    const Csv& csv = table.csv();
    const std::string points = table.cell(row, "points");
    const std::string next = csv.cell(row, table.column("points") + 1);
    const auto isWhole = [](const std::string& text) {
        return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
    };
    if (csv.separator() == ',' && isWhole(points) && isWhole(next) &&
        table.column("points") + 1 != table.column("student")) {
        throw UsageError(fmt::format("{0},{1} could be {0}.{1} points, or {0} points and then "
                                     "\"{1}\". Write {0}.{1}, or a reason in words.",
                                     points, next));
    }
    if (table.column("reason") != table.width() - 1) {
        table.refuseExtraCells(row);
    }
    std::string reason = table.cell(row, "reason");
    for (std::size_t column = table.width(); column < csv.columns(row); ++column) {
        if (const std::string more = csv.cell(row, column); !more.empty()) {
            reason += fmt::format("{} {}", csv.separator(), more);
        }
    }
    return reason;
}

} // namespace

Overrides readOverrides(const fs::path& file, const Maxima& maxima, const Students& students) {
    const InstructorTable table(file, overridesTemplate, {"points"});
    Overrides overrides;
    table.forEachRow([&](std::size_t row) {
        const std::string word = table.cell(row, "student");
        const auto& [id, maximum] = table.exerciseIn(row, maxima);
        Override set{table.pointsIn(table.cell(row, "points"), maximum, "exercise"),
                     reasonIn(table, row), table.csv().placeOf(row)};
        set.row = contentHash(
            fmt::format("{}\n{}\n{}\n{}", caseFolded(word), id, set.points, set.reason));
        for (const StudentIndex student : students.named(word)) {
            if (const auto [known, fresh] = overrides.emplace(std::pair(student, id), set);
                !fresh) {
                throw UsageError(fmt::format("{} sets {} for {} too. Keep one of the two rows.",
                                             known->second.place, id, students[student].key));
            }
        }
    });
    return overrides;
}

} // namespace gpulab
