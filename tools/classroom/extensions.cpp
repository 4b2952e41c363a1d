#include "classroom/extensions.h"

#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>

#include <cmath>
#include <regex>

namespace gpulab {

namespace {

std::optional<Moment> momentIn(const InstructorTable& table, std::size_t row, const char* title) {
    static const std::regex words("( ?days?)?( late)?$");
    const std::string text = table.cell(row, title);
    if (text.empty()) {
        return std::nullopt;
    }
    const std::string plain = caseFolded(text).substr(0, 200);
    const std::optional<double> days =
        plain == "on time" ? 0 : table.csv().numberIn(std::regex_replace(plain, words, ""));
    try {
        if (!days) {
            return Moment{.date = parseDateTime(text)};
        }
        if (*days < 0 || *days > 365 || *days != std::floor(*days)) {
            throw UsageError("days must be a whole number from 0 to 365");
        }
        return Moment{.days = static_cast<int>(*days)};
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("'{}' under {} was not understood: {}. Write it like "
                                     "\"3 days\" or \"2027-03-04 23:59\".",
                                     text, title, error.what()));
    }
}

ExtensionRow extensionRowIn(const InstructorTable& table, std::size_t row, const Maxima& maxima) {
    const bool everyExercise = table.cell(row, "exercise") == "*";
    ExtensionRow given{.exercise = everyExercise ? "" : table.exerciseIn(row, maxima).first,
                       .extension = momentIn(table, row, "extension"),
                       .handedIn = momentIn(table, row, "handed in"),
                       .place = table.csv().placeOf(row)};
    table.refuseExtraCells(row);
    if (!given.extension && !given.handedIn) {
        throw UsageError("the row has nothing in a column with the title extension or handed in");
    }
    if (everyExercise && (given.handedIn || given.extension->date.known())) {
        throw UsageError("a row for all exercises can only give an extension in days");
    }
    if (table.cell(row, "student") == "*" && given.extension) {
        throw UsageError("to give everybody more time, grade with a later --due");
    }
    const Moment time = given.handedIn.value_or(Moment());
    given.row = contentHash(fmt::format(
        "handed in\n{}\n{}\n{} {} {}\n{}", caseFolded(table.cell(row, "student")), given.exercise,
        time.days, time.date.clock, time.date.zone, table.cell(row, "note")));
    return given;
}

} // namespace

std::vector<ExtensionRow> readExtensions(const fs::path& file, const Maxima& maxima,
                                         const Students& students) {
    const InstructorTable table(file, extensionsTemplate);
    std::vector<ExtensionRow> rows;
    const auto add = [&](const ExtensionRow& given) {
        for (const ExtensionRow& known : rows) {
            if (known.student == given.student && known.exercise == given.exercise &&
                ((known.extension && given.extension) || (known.handedIn && given.handedIn))) {
                throw UsageError(
                    known.place +
                    " is for the same student and exercise. Keep one of the two rows.");
            }
        }
        rows.push_back(given);
    };
    table.forEachRow([&](std::size_t row) {
        ExtensionRow given = extensionRowIn(table, row, maxima);
        if (table.cell(row, "student") == "*") {
            add(given);
            return;
        }
        for (const StudentIndex student : students.named(table.cell(row, "student"))) {
            given.student = student;
            add(given);
        }
    });
    return rows;
}

} // namespace gpulab
