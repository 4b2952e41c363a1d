#include "classroom/term_migration.h"

#include "classroom/gradebook.h"
#include "classroom/names.h"
#include "classroom/sheets.h"
#include "classroom/students.h"
#include "course/handout_record.h"
#include "course/private_cases.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <algorithm>
#include <regex>

namespace gpulab {

namespace {

/// What grades.csv says of one submission.
struct ListedHandin {
    Sender sender;
    std::string late;
    std::optional<double> share; ///< Of the maximum.
};

std::set<std::string> namesInFolder(const fs::path& folder) {
    std::set<std::string> names;
    std::error_code absent;
    for (const fs::path& entry : fs::directory_iterator(folder, absent)) {
        if (!isClutter(entry.filename()) && entry.extension() != ".part") {
            names.insert(entry.filename());
        }
    }
    return names;
}

/// The table does not name the platform, but each has its own form of key.
Person personFrom(const std::string& key, Person person) {
    if (person.id == person.name && key != folderNameOf(person.id)) {
        person.id.clear(); // A word in teams.csv or overrides.csv.
    }
    const bool numbered = !person.id.empty() && person.id != person.name && person.email.empty() &&
                          person.id.find_first_not_of("0123456789") == std::string::npos &&
                          key != person.id;
    if (numbered) {
        const bool likeCanvas =
            person.name == lowercase(person.name) && person.name.find(' ') == std::string::npos;
        person.numbering = likeCanvas ? Numbering::Canvas : Numbering::Moodle;
    } else if (!person.email.empty() || (!person.id.empty() && person.id != person.name)) {
        person.numbering = Numbering::School;
    }
    return person;
}

/// For a student of an earlier run, whose row grades.csv has lost.
Sender senderFromKey(const std::string& key) {
    static const std::regex numbered(R"((.+)_(\d+))");
    Person person{key};
    if (std::smatch m; std::regex_match(key, m, numbered)) {
        person = {m[1], m[2]};
        if (person.name != lowercase(person.name)) {
            std::ranges::replace(person.name, '_', ' ');
        }
    } else if (key.find('@') != key.npos) {
        person.email = key;
    }
    return {key, {personFrom(key, person)}};
}

std::map<std::string, ListedHandin> readListedHandins(const Csv& grades) {
    std::map<std::string, ListedHandin> handins;
    for (std::size_t row = 1; row < grades.rows(); ++row) {
        const auto cell = [&](const char* title) {
            const std::string text = grades.cell(row, grades.column({title}).value_or(SIZE_MAX));
            return text.starts_with('\'') ? text.substr(1) : text; // That guarded a formula.
        };
        const std::string key = cell("student");
        if (key.empty() || key != folderNameOf(key)) {
            continue;
        }
        ListedHandin& handin = handins[key];
        handin.sender.key = key;
        handin.sender.people.push_back(personFrom(key, {cell("name"), cell("id"), cell("email")}));
        handin.late = cell("late");
        if (const auto total = grades.numberIn(cell("total")), most = grades.numberIn(cell("max"));
            total && most > 0) {
            handin.share = *total / *most;
        }
    }
    return handins;
}

PickedFiles pickedFrom(const std::optional<Result>& result, const std::vector<AttemptFile>& files) {
    PickedFiles picked;
    for (const AttemptFile& file : files) {
        if (!file.untouched) {
            picked.files[file.name] = file.hash;
        }
    }
    // What was not judged has no hash. A missing file was given a 0, which is now for review.
    if (result && result->provenance && result->provenance->submission.empty()) {
        const Check& build = result->checks.at(0);
        picked.problems = {build.findings.empty() ? build.reason : build.findings[0].message};
        if (build.findings.empty()) {
            picked.state = PickedFiles::State::Unclear;
        } else if (picked.problems[0] == "nothing was handed in") {
            picked.state = PickedFiles::State::Nothing;
        } else {
            picked.state = PickedFiles::State::Missing;
        }
    } else if (picked.files.empty()) {
        picked.state = PickedFiles::State::Untouched;
        for (const AttemptFile& file : files) {
            picked.files[file.name] = file.hash;
        }
    }
    return picked;
}

TermExercise exerciseFromResults(const std::string& id, const Store& store, const Course& course,
                                 const std::map<std::string, ListedHandin>& listed, bool isListed,
                                 Texts& texts) {
    TermExercise record{.id = id, .title = id};
    if (const Exercise* exercise = course.find(id)) {
        record.visibility = readPrivateCases(*exercise).visibility;
    }
    const Visibility byDefault = record.visibility;
    for (const std::string& name : namesInFolder(store.folder() / "starters" / id)) {
        record.starter[name] = texts.add(readFile(store.folder() / "starters" / id / name));
    }
    std::set<std::string> keys = namesInFolder(store.folder() / "submissions" / id);
    keys.merge(namesInFolder(store.folder() / "results"));
    for (const std::string& key : keys) {
        const auto row = listed.find(key);
        Attempt attempt{.sender = row != listed.end() ? row->second.sender : senderFromKey(key),
                        .arrival = 1};
        if (!isListed && attempt.sender.people.size() > 1) { // The teams may have been others then.
            attempt.sender = senderFromKey(key);
        }
        for (const Person& person : attempt.sender.people) {
            if (person.numbering == Numbering::Canvas || person.numbering == Numbering::Moodle) {
                attempt.layout =
                    person.numbering == Numbering::Canvas ? Layout::Canvas : Layout::Moodle;
            }
        }
        if (row != listed.end() && isListed) {
            attempt.lateness = row->second.late;
            attempt.markedLate = attempt.lateness == "late";
        }
        for (const auto& [name, starter] : record.starter) {
            if (const fs::path file = store.folder() / "submissions" / id / key / name;
                fs::is_regular_file(file)) {
                const std::string hash = texts.add(readFile(file));
                attempt.files.push_back({name, hash, name, hash == starter, attempt.markedLate});
            }
        }
        const std::optional<Result> result = store.result(key, id);
        if (!result && attempt.files.empty()) {
            continue;
        }
        if (result) {
            record.maxScore = result->maxScore;
            record.visibility = result->checks.back().visibility.value_or(record.visibility);
        }
        attempt.picked = pickedFrom(result, attempt.files);
        record.attempts.push_back(std::move(attempt));
    }
    record.visibilityGiven = record.visibility != byDefault;
    return record;
}

/// The cells of `column` that hold the marks of grades.csv, by the same index as `shares`.
std::map<std::size_t, double> cellsWithOurMarks(Gradebook& book, std::size_t column,
                                                const std::map<std::size_t, double>& shares) {
    std::map<std::size_t, double> cells;
    try {
        const double maximum = book.maximumOf(column);
        for (const auto& [row, share] : shares) {
            const auto mark = book.table().number(book.students()[row].index, column);
            if (mark && std::abs(*mark - share * maximum) < 0.0051) {
                cells[row] = *mark;
            }
        }
    } catch (const UsageError&) {
        return {}; // It is no assignment's column.
    }
    return cells;
}

/// The share of the maximum that each row was given, by its index among the book's students.
std::map<std::size_t, double> sharesByRow(const Gradebook& book,
                                          const std::map<std::string, ListedHandin>& listed) {
    Students students;
    std::map<StudentIndex, std::size_t> rows;
    std::size_t row = 0;
    for (const StudentIndex student : students.enroll(peopleOf(book), "")) {
        rows.emplace(student, row++);
    }
    std::map<std::size_t, double> shares;
    for (const auto& [key, handin] : listed) {
        std::vector<StudentIndex> members = students.identify({handin.sender}, "")[0];
        if (const Person& first = handin.sender.people[0];
            book.isMoodle() && first.numbering == Numbering::Moodle) {
            members = students.find("Participant " + first.id); // Even if the number was a group's.
        }
        for (const StudentIndex student : members) {
            if (rows.contains(student) && handin.share) {
                shares[rows[student]] = *handin.share;
            }
        }
    }
    return shares;
}

/// The one column that holds most of the marks. Of several, only a title can tell.
std::optional<std::size_t> filledColumn(Gradebook& book, const TermExercise& exercise,
                                        const std::map<std::size_t, double>& shares) {
    const std::optional<std::size_t> titled = book.columnFor({exercise.id, exercise.title});
    std::map<std::size_t, std::set<std::size_t>> byCount;
    for (const std::size_t column : book.assignments()) {
        const std::size_t count = cellsWithOurMarks(book, column, shares).size();
        if (column == titled ? count > 0 : !book.isMoodle() && 2 * count > shares.size()) {
            byCount[count].insert(column);
        }
    }
    const std::set<std::size_t> best =
        byCount.empty() ? std::set<std::size_t>() : byCount.rbegin()->second;
    if (titled && best.contains(*titled)) {
        return titled;
    }
    return best.size() == 1 ? std::optional(*best.begin()) : std::nullopt;
}

/// gradebook.csv becomes the gradebook. Our marks are taken out of it, to be filled in anew.
void linkGradebook(Term& term, const std::vector<TermExercise*>& exercises, const fs::path& file,
                   const std::map<std::string, ListedHandin>& listed, Texts& texts) {
    Gradebook book(readFile(file), file);
    GradebookLink link{"", file, exercises[0]->id};
    const std::map<std::size_t, double> shares = sharesByRow(book, listed);
    if (const std::optional<std::size_t> column = filledColumn(book, *exercises[0], shares)) {
        link.column = book.idOf(*column);
        for (const auto& [row, mark] : cellsWithOurMarks(book, *column, shares)) {
            term.cellsWritten[cellName(book, link, book.students()[row].person.id)] = {mark};
            book.table().clear(book.students()[row].index, *column);
        }
    }
    link.text = texts.add(book.table().bytes());
    for (TermExercise* exercise : exercises) {
        exercise->gradebook = link;
    }
    term.lastSheet = link.sheet;
}

} // namespace

Term termFromResults(const Store& store, const Course& course, Texts& texts) {
    const fs::path table = store.folder() / "grades.csv";
    const Csv grades(fs::exists(table) ? readFile(table) : "", table);
    const std::map<std::string, ListedHandin> listed = readListedHandins(grades);
    const std::set<std::string> ids = namesInFolder(store.folder() / "starters");
    Term term{.runs = 1};
    term.exercises.reserve(ids.size());
    std::vector<TermExercise*> inTable;
    for (const std::string& id : ids) {
        const bool isListed = grades.column({id.c_str()}).has_value();
        term.exercises.push_back(exerciseFromResults(id, store, course, listed, isListed, texts));
        for (const auto& [name, hash] : term.exercises.back().starter) {
            term.starters.emplace(id + "/" + name, handedOutHash(texts[hash]));
        }
        if (isListed) {
            inTable.push_back(&term.exercises.back());
        }
    }
    if (const fs::path file = store.folder() / "gradebook.csv";
        fs::exists(file) && !inTable.empty()) {
        linkGradebook(term, inTable, file, listed, texts);
    }
    return term;
}

void keepEarlierTables(const Store& store) {
    for (const char* name : {"grades.csv", "gradebook.csv"}) {
        if (fs::exists(store.folder() / name)) {
            writeFile(store.state("earlier") / name, readFile(store.folder() / name),
                      Flush::ToDisk);
        }
    }
}

} // namespace gpulab
