#include "classroom/gradebook.h"

#include "classroom/names.h"
#include "report/text.h"

#include <gpulab/detail/errors.h>
#include <gpulab/detail/files.h>

#include <fmt/format.h>

#include <algorithm>

#include <functional>

namespace gpulab {

namespace {

using detail::UsageError;

/// "Lab 3" for "Lab 3 (1234)". Canvas's read-only totals have no such number.
std::optional<std::string> assignmentIn(const std::string& title) {
    const std::size_t open = title.find_last_not_of("0123456789", title.size() - 2);
    if (title.size() < 4 || !title.ends_with(')') || open == title.npos ||
        open + 2 == title.size() || title[open] != '(') {
        return std::nullopt;
    }
    return trimmed(title.substr(0, open));
}

/// So that "Doe, Jane" is "Jane Doe".
std::string comparableName(const std::string& name) {
    const std::size_t comma = name.find(',');
    return lowered(comma == name.npos
                       ? name
                       : trimmed(name.substr(comma + 1)) + " " + trimmed(name.substr(0, comma)));
}

std::string numberAtEnd(const std::string& text) {
    return text.substr(text.find_last_not_of("0123456789") + 1);
}

} // namespace

Gradebook::Gradebook(const fs::path& file, const std::string& column,
                     const std::vector<Exercise>& exercises)
    : file_(file), csv_(detail::readFile(file), file) {
    if (csv_.column({"ID"}) && csv_.column({"Student", "LastName"})) {
        findCanvasColumn(column, exercises);
    } else {
        findMoodleColumn(column);
    }
}

void Gradebook::findCanvasColumn(const std::string& title, const std::vector<Exercise>& exercises) {
    std::vector<std::size_t> found;
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < csv_.columns(0); ++column) {
        const std::string whole = csv_.cell(0, column);
        const std::optional<std::string> name = assignmentIn(whole);
        titles.insert(titles.end(), name ? 1 : 0, whole);
        const auto is = [&](const std::string& wanted) {
            return lowered(wanted) == lowered(name.value_or(whole)) || wanted == whole;
        };
        if (title.empty() ? exercises.size() == 1 && (is(exercises[0].id) || is(exercises[0].title))
                          : is(title)) {
            found.push_back(column);
        }
    }
    if (found.empty() && title.empty() && titles.size() == 1) {
        found = {*csv_.column({titles[0]})};
    }
    if (found.size() != 1) {
        throw UsageError(
            fmt::format("{}: name the column to fill with --column. The assignments are: {}", file_,
                        fmt::join(titles, ", ")));
    }
    column_ = found[0];

    std::optional<double> maximum;
    for (std::size_t row = 1; row < csv_.rows(); ++row) {
        Student student{.row = row,
                        .name = csv_.cell(row, *csv_.column({"Student", "LastName"})),
                        .maximum = maximum};
        if (const auto first = csv_.column({"FirstName"})) {
            student.name += ", " + csv_.cell(row, *first);
        }
        for (const char* id : {"ID", "SIS User ID", "SIS Login ID"}) {
            student.ids.push_back(lowered(csv_.cell(row, csv_.column({id}).value_or(SIZE_MAX))));
        }
        if (!student.ids[0].empty()) {
            students_.push_back(student);
        } else if (students_.empty() && (csv_.number(row, column_) ||
                                         lowered(student.name).starts_with("points possible"))) {
            maximum = csv_.number(row, column_);
            if (!(maximum > 0)) {
                throw UsageError(fmt::format("{}:{}: the Points Possible of '{}' must be a number "
                                             "above 0, to scale the marks to",
                                             file_, row + 1, csv_.cell(0, column_)));
            }
        }
    }
}

/// The titles are in the user's language, so this can also go by what the cells hold.
void Gradebook::findMoodleColumn(const std::string& title) {
    for (std::size_t row = 1; row < csv_.rows(); ++row) {
        if (!csv_.isBlank(row)) {
            students_.push_back({row, csv_.cell(row, 1), {numberAtEnd(csv_.cell(row, 0))}});
        }
    }
    const auto isMaximum = [&](std::size_t column) {
        return std::ranges::all_of(students_, [&](const Student& s) {
            return csv_.number(s.row, column) > 0 &&
                   csv_.number(s.row, column) == csv_.number(students_[0].row, column);
        });
    };
    if (students_.empty() || std::ranges::any_of(students_, [&](const Student& s) {
            return s.ids[0].empty() || s.ids[0] == csv_.cell(s.row, 0);
        })) {
        throw UsageError(
            file_ +
            " is neither a Canvas gradebook export, with the columns Student and ID, nor a Moodle "
            "grading worksheet, whose rows begin like \"Participant 123\".");
    }
    std::optional<std::size_t> found = csv_.column({title.empty() ? "Grade" : title});
    for (std::size_t column = csv_.columns(0); title.empty() && !found && column-- > 2;) {
        found = isMaximum(column) ? std::optional(column - 1) : std::nullopt;
    }
    if (!found) {
        throw UsageError(file_ + ": name the column of the grades with --column");
    }
    column_ = *found;
    if (!isMaximum(column_ + 1)) {
        throw UsageError(fmt::format("{}: the column after '{}' must hold the maximum grade, as "
                                     "one number. Grade by points, not by a scale.",
                                     file_, csv_.cell(0, column_)));
    }
    for (Student& student : students_) {
        student.maximum = csv_.number(student.row, column_ + 1);
        for (std::size_t column = 2; column < column_;
             ++column) { // An ID number, an e-mail address.
            student.ids.push_back(lowered(csv_.cell(student.row, column)));
        }
    }
}

/// Indices into students_, by the strongest evidence that gives any.
std::vector<std::size_t> Gradebook::rowsOf(const Person& person) const {
    const auto has = [](const Student& s, const std::string& id) {
        return !id.empty() && std::ranges::count(s.ids, lowered(id)) > 0;
    };
    // Canvas and Moodle give the gradebook's own number, and then nothing else may stand in for it.
    // Gradescope gives another number, with an e-mail address.
    const bool numbered = !person.id.empty() && person.email.empty() && person.name != person.id &&
                          numberAtEnd(person.id) == person.id;
    const std::function<bool(const Student&)> tests[] = {
        [&](const Student& s) { return has(s, person.email); },
        [&](const Student& s) { return person.email.empty() && s.ids[0] == person.id; },
        [&](const Student& s) {
            return !numbered && has(s, person.id) &&
                   (person.email.empty() || s.ids[0] != person.id);
        },
        [&](const Student& s) { return person.id.empty() && has(s, person.name); },
        [&](const Student& s) {
            return !numbered && comparableName(s.name) == comparableName(person.name);
        }};
    std::vector<std::size_t> found;
    for (const auto& test : tests) {
        for (std::size_t i = 0; i < students_.size(); ++i) {
            found.insert(found.end(), test(students_[i]) ? 1 : 0, i);
        }
        if (!found.empty()) {
            break;
        }
    }
    return found;
}

std::vector<std::string> Gradebook::fill(const std::vector<Record>& records,
                                         const std::vector<Exercise>& exercises) {
    std::vector<std::string> unmatched;
    std::map<std::size_t, std::vector<const Record*>> claims;
    for (const Record& record : records) {
        for (const Person& person : record.handin.people) {
            if (const std::vector<std::size_t> rows = rowsOf(person); rows.size() == 1) {
                claims[rows[0]].push_back(&record);
            } else {
                unmatched.push_back(fmt::format("{} ({}) matches {} of the gradebook", person.name,
                                                record.handin.key,
                                                rows.empty() ? "no row" : "several rows"));
            }
        }
    }
    for (std::size_t i = 0; i < students_.size(); ++i) {
        const Student& student = students_[i];
        const std::vector<const Record*>& claim = claims[i];
        const std::optional<double> total =
            claim.size() == 1 ? claim[0]->total(exercises) : std::nullopt;
        const char* kept = claim.empty()                             ? "has no submission"
                           : claim.size() > 1                        ? "matches several submissions"
                           : csv_.cell(student.row, column_) == "EX" ? "is excused"
                           : !total                                  ? "has no mark yet"
                                                                     : nullptr;
        if (kept != nullptr) {
            unmatched.push_back(fmt::format("{} {}, and keeps their cell", student.name, kept));
        } else {
            const double scale = student.maximum && maxTotal(exercises) > 0
                                     ? *student.maximum / maxTotal(exercises)
                                     : 1;
            csv_.setNumber(student.row, column_, *total * scale);
        }
    }
    return unmatched;
}

} // namespace gpulab
