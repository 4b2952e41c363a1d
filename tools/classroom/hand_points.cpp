#include "classroom/hand_points.h"

#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {

namespace {

/// "-2", "+1", "1" or "-10%". A spreadsheet drops the plus sign.
double adjustmentIn(std::string text, double maximum, const Csv& csv) {
    const std::string written = text;
    const bool isShare = text.ends_with('%');
    text.resize(text.size() - (isShare ? 1 : 0));
    const std::optional<double> number = csv.numberIn(trimmed(text));
    const double points = number.value_or(0) * (isShare ? maximum / 100 : 1);
    if (!number || std::abs(points) > maximum) {
        throw UsageError(fmt::format("the adjustment is '{0}'. Write a number from -{1:g} to "
                                     "{1:g}, or a share such as -10%.",
                                     written, maximum));
    }
    return points;
}

HandRow handRowIn(const InstructorTable& table, std::size_t row, const Maxima::value_type& exercise,
                  const std::vector<HandPart>& parts) {
    table.refuseExtraCells(row);
    HandRow given{.comment = table.cell(row, "comment"), .place = table.csv().placeOf(row)};
    std::string said = caseFolded(table.cell(row, "student")) + "\n" + exercise.first;
    for (std::size_t column = 0; column < table.width(); ++column) {
        const std::string text = table.csv().cell(row, column);
        const auto isTitled = [&](const char* title) { return table.column(title) == column; };
        if (text.empty() ||
            std::ranges::any_of(std::array{"student", "exercise", "comment"}, isTitled)) {
            continue;
        }
        const auto part = std::ranges::find_if(
            parts, [&](const HandPart& p) { return isTitled(p.name.c_str()); });
        if (isTitled("adjustment")) {
            given.adjustment = adjustmentIn(text, exercise.second, table.csv());
        } else if (part != parts.end()) {
            given.parts[part->name] = table.pointsIn(text, part->points, part->name);
        } else if (table.csv().numberIn(trimmed(text.substr(0, text.find_first_of("/%"))))) {
            throw UsageError(fmt::format(
                "'{0}' is in the column '{1}', which is no part of {2}. Check the title, or add "
                "the part to by-hand in course.toml and grade with --exercise {2}.",
                text, table.titleOf(column), exercise.first));
        }
    }
    // This also catches 2,5 without quotes, whose 5 slips into the next column.
    if (given.adjustment && lettersAndDigits(given.comment).empty()) {
        throw UsageError(
            fmt::format("the adjustment of {:g} needs a comment that tells the student "
                        "why. A decimal comma needs quotes around its number.",
                        *given.adjustment));
    }
    for (const auto& [name, points] : given.parts) {
        said += fmt::format("\n{} {}", name, points);
    }
    given.row =
        contentHash(fmt::format("{}\n{}\n{}", said, given.adjustment.value_or(0), given.comment));
    return given;
}

} // namespace

std::string handPointsTemplate(const HandParts& parts) {
    std::set<std::string> seen;
    std::string titles;
    for (const auto& [exercise, some] : parts) {
        for (const HandPart& part : some) {
            titles += seen.insert(lettersAndDigits(part.name)).second ? part.name + "," : "";
        }
    }
    return fmt::format(
        "student,exercise,{}adjustment,comment\n"
        "# Each part under by-hand in course.toml has a column here. Its points count for the "
        "whole team.\n"
        "# An adjustment is added to the mark of one student. Students see the comment.\n"
        "# A row that begins with # is ignored. Here is an example.\n"
        "# jdoe,matmul-tiled,{}-2,Variables have no clear names\n",
        titles, std::string(seen.size(), ','));
}

HandRows readHandRows(const fs::path& file, const Maxima& maxima, const HandParts& parts,
                      const Students& students) {
    const InstructorTable table(file, handPointsTemplate(parts));
    HandRows rows;
    table.forEachRow([&](std::size_t row) {
        const auto& exercise = table.exerciseIn(row, maxima);
        if (!parts.contains(exercise.first)) {
            return;
        }
        const HandRow given = handRowIn(table, row, exercise, parts.at(exercise.first));
        if (given.parts.empty() && !given.adjustment) {
            return; // It is still to be filled in.
        }
        for (const StudentIndex student : students.named(table.cell(row, "student"))) {
            std::vector<HandRow>& theirs = rows[{student, exercise.first}];
            for (const HandRow& known : theirs) {
                const auto isKnown = [&](auto& part) { return known.parts.contains(part.first); };
                const bool sameAdjustment = given.adjustment &&
                                            known.adjustment == given.adjustment &&
                                            known.comment == given.comment;
                if (sameAdjustment || std::ranges::any_of(given.parts, isKnown)) {
                    throw UsageError(
                        fmt::format("{} gives these points to {} too. Keep one of the two rows.",
                                    known.place, students[student].key));
                }
            }
            theirs.push_back(given);
        }
    });
    return rows;
}

} // namespace gpulab
