#include "classroom/sheets.h"

#include "classroom/feedback.h"
#include "classroom/names.h"
#include "report/text.h"
#include "result/units.h"

#include <gpulab/base/errors.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace gpulab {

namespace {

/// One line for all these students, since report.html has a row for each.
void tellOfKeptCells(GradingSummary& summary, const std::string& lead,
                     const std::vector<std::string>& names, const char* lack) {
    if (names.size() == 1) {
        summary.unmatched.push_back(
            fmt::format("{}{} has {}, and keeps their cell", lead, names[0], lack));
    } else if (!names.empty()) {
        summary.unmatched.push_back(
            fmt::format("{}{} students have {}, and keep their cells", lead, names.size(), lack));
    }
}

/// Moodle's editor puts a paragraph around a comment, and its export may have tags or not.
std::string commentHash(std::string text) {
    for (const char* added : {"<p>", "</p>", " ", "\n"}) {
        boost::erase_all(text, added);
    }
    return contentHash(text);
}

/// Moodle takes a comment as HTML.
std::string asHtml(std::string text) {
    boost::replace_all(text, "&", "&amp;");
    boost::replace_all(text, "<", "&lt;");
    boost::replace_all(text, ">", "&gt;");
    return text;
}

bool isSameMark(double one, double other) {
    return std::abs(one - other) < 0.0051; // A cell has two decimals.
}

/// Why the cell must stay as it is, if it must. Otherwise `mark` is added to `written`, the marks
/// that gpulab has put in that cell.
std::optional<std::string> reasonToKeep(const Csv& table, const std::string& cell, double mark,
                                        std::vector<double>& written) {
    if (caseFolded(cell) == "ex") {
        return "is excused";
    }
    const std::optional<double> found = table.numberIn(cell);
    const auto ours =
        std::ranges::find_if(written, [&](double w) { return found && isSameMark(w, *found); });
    if (ours == written.end() && !cell.empty() && cell != "-" &&
        !(found && isSameMark(*found, mark))) {
        return fmt::format("has '{}', which gpulab did not write; it would write {:g}",
                           oneLine(cell), std::round(100 * mark) / 100);
    }
    // The platform has this mark now. If an older one comes back, a person has typed it.
    if (ours != written.end()) {
        written.erase(written.begin(), ours);
    }
    if (std::ranges::none_of(written, [&](double w) { return isSameMark(w, mark); })) {
        written.push_back(mark);
    }
    return std::nullopt;
}

} // namespace

std::vector<Person> peopleOf(const Gradebook& book) {
    std::vector<Person> people;
    people.reserve(book.students().size());
    for (const Gradebook::Row& row : book.students()) {
        people.push_back(row.person);
    }
    return people;
}

std::string cellName(const Gradebook& book, const GradebookLink& link, const std::string& student) {
    return (book.isMoodle() ? link.sheet : link.column) + "/" + student;
}

Gradebook& Sheets::bookOf(const GradebookLink& link) {
    const auto found = books_.find(link.sheet);
    return found != books_.end()
               ? found->second
               : books_.try_emplace(link.sheet, texts_[link.text], link.origin).first->second;
}

/// Whether `next` is a later export of the sheet of `link`.
bool Sheets::isLaterExport(const Gradebook& next, const GradebookLink& link, bool named) {
    const Gradebook& known = bookOf(link);
    if (known.isMoodle() != next.isMoodle() || (next.isMoodle() && !named)) {
        return false;
    }
    std::set<std::string> ids;
    for (const Gradebook::Row& row : known.students()) {
        ids.insert(row.person.id);
    }
    const auto isKnown = [&](const Gradebook::Row& row) { return ids.contains(row.person.id); };
    return std::ranges::any_of(next.students(), isKnown) &&
           (named || link.column.empty() || next.columnNamed(link.column));
}

void Sheets::addGradebook(const std::vector<TermExercise*>& named, const fs::path& file) {
    const std::string bytes = readFile(file);
    Gradebook next(bytes, file);
    // The sheets of named exercises, of which this is a later export.
    std::set<std::string> followed;
    for (const TermExercise* exercise : named) {
        if (!exercise->gradebook.text.empty() && isLaterExport(next, exercise->gradebook, true)) {
            followed.insert(exercise->gradebook.sheet);
        }
    }
    std::vector<TermExercise*> moving;
    std::set<std::string> stillUsed;
    for (TermExercise& exercise : term_.exercises) {
        const GradebookLink& link = exercise.gradebook;
        if (std::ranges::count(named, &exercise) > 0 ||
            (!link.text.empty() &&
             isLaterExport(next, link, next.isMoodle() && followed.contains(link.sheet)))) {
            moving.push_back(&exercise);
        } else {
            stillUsed.insert(link.sheet);
        }
    }
    std::string sheet = moving[0]->id;
    while (stillUsed.contains(sheet)) {
        sheet += "-new";
    }

    // A student who has left the course keeps their marks, and may still be named in a table.
    std::map<std::string, Person> former;
    for (const TermExercise* exercise : moving) {
        const GradebookLink& link = exercise->gradebook;
        if (!link.text.empty() &&
            (next.isMoodle() ? followed.contains(link.sheet) : !bookOf(link).isMoodle())) {
            for (const auto& people : {term_.formerStudents[link.sheet], peopleOf(bookOf(link))}) {
                for (const Person& person : people) {
                    former[person.id] = person;
                }
            }
        }
    }
    for (const Gradebook::Row& row : next.students()) {
        former.erase(row.person.id);
    }
    term_.formerStudents[sheet].clear();
    for (auto& [id, person] : former) {
        term_.formerStudents[sheet].push_back(std::move(person));
    }
    const std::string text = texts_.add(bytes);
    for (TermExercise* exercise : moving) {
        const std::string column = exercise->gradebook.column;
        exercise->gradebook = {text, fs::absolute(file), sheet,
                               next.columnNamed(column) && !column.empty() ? column : ""};
    }
    books_.insert_or_assign(sheet, std::move(next));
}

void Sheets::chooseColumn(const std::vector<TermExercise*>& named, const std::string& title) {
    const GradebookLink first = named[0]->gradebook;
    if (first.text.empty() || std::ranges::any_of(named, [&](const TermExercise* exercise) {
            return exercise->gradebook.sheet != first.sheet;
        })) {
        throw UsageError("--column needs --gradebook, since these exercises do not have one yet");
    }
    const Gradebook& book = bookOf(first);
    const std::optional<std::size_t> column = book.columnNamed(title);
    if (!column) {
        throw UsageError(
            fmt::format("--column '{}' is not one column. {}", title, book.askForColumn()));
    }
    assignColumn(named, *column);
}

/// Exercises share a column only if they are named together.
void Sheets::assignColumn(const std::vector<TermExercise*>& named, std::size_t column) {
    const std::string sheet = named[0]->gradebook.sheet;
    const Gradebook& book = bookOf(named[0]->gradebook);
    const auto isInIt = [&](const TermExercise& exercise) {
        return exercise.gradebook.sheet == sheet && exercise.gradebook.column == book.idOf(column);
    };
    const auto holder = std::ranges::find_if(term_.exercises, isInIt);
    if (holder != term_.exercises.end() &&
        std::ranges::none_of(named, [&](const TermExercise* e) { return isInIt(*e); })) {
        throw UsageError(fmt::format("the column '{0}' holds {1}. For a sum, name both with "
                                     "--exercise; or give {1} another column, or --remove it.",
                                     book.titleOf(column), holder->id));
    }
    for (TermExercise* exercise : named) {
        exercise->gradebook.column = book.idOf(column);
    }
}

void Sheets::link(const std::vector<std::string>& ids, const fs::path& file,
                  const std::string& column) {
    std::vector<TermExercise*> named;
    named.reserve(ids.size());
    for (const std::string& id : ids) {
        named.push_back(term_.find(id));
    }
    if (!file.empty()) {
        addGradebook(named, file);
    }
    const auto last = std::ranges::find(term_.exercises, term_.lastSheet,
                                        [](const TermExercise& e) { return e.gradebook.sheet; });
    for (TermExercise* exercise : named) {
        if (exercise->gradebook.text.empty() && !term_.lastSheet.empty() &&
            last != term_.exercises.end() && !bookOf(last->gradebook).isMoodle()) {
            exercise->gradebook = {last->gradebook.text, last->gradebook.origin, term_.lastSheet};
        }
    }
    if (!column.empty()) {
        chooseColumn(named, column);
    }
    for (TermExercise* exercise : named) {
        GradebookLink& link = exercise->gradebook;
        if (link.text.empty()) {
            continue;
        }
        term_.lastSheet = link.sheet;
        const Gradebook& book = bookOf(link);
        const std::optional<std::size_t> found =
            link.column.empty() ? book.columnFor({exercise->id, exercise->title})
                                : book.columnNamed(link.column);
        if (found) {
            book.maximumOf(*found); // A fault shows before any judging.
            if (book.isMoodle()) {
                link.column = book.idOf(*found);
            } else {
                assignColumn({exercise}, *found);
            }
        } else if (!file.empty()) {
            throw UsageError(fmt::format("no column has the title of {}. {}", exercise->id,
                                         book.askForColumn()));
        }
    }
}

std::string Sheets::scopeOf(const TermExercise& exercise) {
    return exercise.gradebook.text.empty() ? exercise.id : exercise.gradebook.sheet;
}

void Sheets::enroll(Students& students) {
    rows_.clear();
    for (const TermExercise& exercise : term_.exercises) {
        const GradebookLink& link = exercise.gradebook;
        if (link.text.empty() || rows_.contains(link.sheet)) {
            continue;
        }
        std::vector<Person> people = peopleOf(bookOf(link));
        const std::size_t current = people.size();
        std::ranges::copy(term_.formerStudents[link.sheet], std::back_inserter(people));
        const std::vector<StudentIndex> found = students.enroll(people, link.sheet);
        auto& rows = rows_[link.sheet];
        for (std::size_t row = 0; row < current; ++row) {
            rows.emplace(found[row], row);
        }
    }
}

DateTime Sheets::handedIn(const TermExercise& exercise, StudentIndex student) const {
    const auto& rows = rows_.at(exercise.gradebook.sheet);
    const auto row = rows.find(student);
    return row != rows.end()
               ? dateTimeIn(books_.at(exercise.gradebook.sheet).students()[row->second].handedIn)
               : DateTime();
}

std::map<StudentIndex, Person> Sheets::participants(const TermExercise& exercise) const {
    std::map<StudentIndex, Person> people;
    const std::string& sheet = exercise.gradebook.sheet;
    if (rows_.contains(sheet) && books_.at(sheet).isMoodle()) {
        for (const auto& [student, row] : rows_.at(sheet)) {
            people[student] = books_.at(sheet).students()[row].person;
        }
    }
    return people;
}

std::set<StudentIndex> Sheets::enrolled() const {
    std::set<StudentIndex> all;
    for (const auto& [sheet, rows] : rows_) {
        for (const auto& [student, row] : rows) {
            all.insert(student);
        }
    }
    return all;
}

/// Returns false, and leaves the cell, if that has a comment that gpulab did not write.
bool Sheets::fillComment(const std::vector<std::size_t>& exercises, const Record& record,
                         const Gradebook::Row& row, std::size_t column) {
    const GradebookLink& link = term_.exercises[exercises[0]].gradebook;
    Gradebook& book = bookOf(link);
    std::string text;
    for (const std::size_t exercise : exercises) {
        text += markSummary(term_.exercises[exercise], record.marks[exercise]) + " ";
    }
    text = oneLine(trimmed(text));
    std::set<std::string>& written = term_.commentsWritten[cellName(book, link, row.person.id)];
    const std::string cell = book.table().cell(row.index, column);
    if (!cell.empty() && !written.contains(commentHash(cell))) {
        return false;
    }
    written.insert({commentHash(text), commentHash(asHtml(text))});
    book.table().setText(row.index, column, asHtml(text));
    return true;
}

void Sheets::fillColumn(const std::vector<std::size_t>& exercises,
                        const std::vector<Record>& records, bool named, GradingSummary& summary) {
    const GradebookLink& link = term_.exercises[exercises[0]].gradebook;
    Gradebook& book = bookOf(link);
    const std::size_t column = *book.columnNamed(link.column);
    const double maximum = book.maximumOf(column);
    const double most = maxTotal(term_.exercises, exercises);
    std::vector<std::string> ids;
    ids.reserve(exercises.size());
    for (const std::size_t exercise : exercises) {
        ids.push_back(term_.exercises[exercise].id);
    }
    const std::string lead = fmt::format("{}: ", fmt::join(ids, " + "));
    auto absent = rows_.at(link.sheet);
    const std::optional<std::size_t> comments = book.commentsColumn();
    std::size_t filled = 0;
    std::size_t commented = 0;
    std::vector<std::string> held;
    for (const Record& record : records) {
        if (record.status(exercises) == MarkStatus::Nothing) {
            continue;
        }
        const std::optional<double> total = record.total(term_.exercises, exercises);
        const auto [first, end] = absent.equal_range(record.student);
        if (first == end) {
            summary.unmatched.push_back(fmt::format("{}{} ({}) matches no row of the gradebook",
                                                    lead, record.person.name, record.key));
        }
        for (auto at = first; at != end; ++at) {
            const Gradebook::Row& row = book.students()[at->second];
            if (!total) {
                held.push_back(row.person.name);
                continue;
            }
            const double mark = most > 0 ? *total * maximum / most : 0;
            if (const auto kept =
                    reasonToKeep(book.table(), book.table().cell(row.index, column), mark,
                                 term_.cellsWritten[cellName(book, link, row.person.id)])) {
                summary.unmatched.push_back(
                    fmt::format("{}{} {}, and keeps their cell", lead, row.person.name, *kept));
                continue;
            }
            book.table().setNumber(row.index, column, mark);
            ++filled;
            if (comments && fillComment(exercises, record, row, *comments)) {
                ++commented;
            }
        }
        absent.erase(first, end);
    }
    tellOfKeptCells(summary, lead, held, "no mark yet");
    if (named) {
        std::vector<std::string> names;
        for (const auto& [student, row] : absent) {
            names.push_back(book.students()[row].person.name);
        }
        tellOfKeptCells(summary, lead, names, "no submission");
    }
    summary.settings.push_back(fmt::format(
        "{}filled {} in the column '{}' of {}, as points out of {:g}", lead,
        counted(filled, "cell"), book.titleOf(column),
        link.sheet == term_.lastSheet ? "gradebook.csv" : "gradebooks/" + link.sheet + ".csv",
        maximum));
    if (comments && named) {
        const std::size_t others = filled - commented;
        summary.settings.push_back(fmt::format(
            "{}filled {} in the column '{}'{}", lead, counted(commented, "cell"),
            book.titleOf(*comments),
            others > 0 ? ", and kept " + counted(others, "comment") + " that gpulab did not write"
                       : ""));
    }
}

FileTree Sheets::fill(const std::vector<Record>& records, const std::vector<std::string>& ids,
                      GradingSummary& summary) {
    if (!rows_.contains(term_.lastSheet)) {
        term_.lastSheet = rows_.empty() ? "" : rows_.begin()->first;
    }
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> columns;
    for (std::size_t i = 0; i < term_.exercises.size(); ++i) {
        const GradebookLink& link = term_.exercises[i].gradebook;
        if (!link.column.empty()) {
            columns[{link.sheet, link.column}].push_back(i);
        } else if (!rows_.empty()) {
            summary.unmatched.push_back(
                term_.exercises[i].id + " is in no column. " +
                (link.text.empty() ? "Give its own --gradebook."
                                   : "Grade it with a newer --gradebook, or with --column."));
        }
    }
    for (const auto& [column, exercises] : columns) {
        const bool named = std::ranges::any_of(
            exercises, [&](std::size_t i) { return term_.exercises[i].isAmong(ids); });
        fillColumn(exercises, records, named, summary);
    }
    FileTree files;
    for (const auto& [sheet, rows] : rows_) {
        const std::string bytes = books_.at(sheet).table().bytes();
        if (sheet == term_.lastSheet) {
            files["gradebook.csv"] = bytes;
        }
        if (rows_.size() > 1) {
            files["gradebooks/" + sheet + ".csv"] = bytes;
        }
    }
    return files;
}

} // namespace gpulab
