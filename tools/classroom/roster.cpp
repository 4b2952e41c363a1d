#include "classroom/roster.h"

#include "classroom/csv.h"
#include "classroom/names.h"

#include <gpulab/detail/errors.h>
#include <gpulab/detail/files.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

using detail::UsageError;

/// Their indices. A key wins over anything else.
std::vector<std::size_t> matches(const std::string& word, const std::vector<Handin>& handins) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < handins.size(); ++i) {
        if (handins[i].key == word) {
            return {i};
        }
        if (std::ranges::any_of(handins[i].people,
                                [&](const Person& p) { return names(word, p); })) {
            found.push_back(i);
        }
    }
    if (found.size() > 1) {
        throw UsageError(fmt::format("'{}' could be {} or {}. Write one of those.", word,
                                     handins[found[0]].key, handins[found[1]].key));
    }
    return found;
}

void formTeam(const Csv& csv, std::size_t row, std::vector<Handin>& handins) {
    std::vector<Handin> theirs;
    std::vector<Person> people;
    for (std::size_t column = 0; column < csv.columns(row); ++column) {
        const std::string word = csv.cell(row, column);
        if (word.empty() || !matches(word, theirs).empty()) {
            continue;
        }
        if (const auto found = matches(word, handins); found.empty()) {
            people.push_back({word, word});
        } else {
            theirs.push_back(handins[found[0]]);
            people.insert(people.end(), theirs.back().people.begin(), theirs.back().people.end());
            handins.erase(handins.begin() + static_cast<std::ptrdiff_t>(found[0]));
        }
    }
    if (theirs.empty()) {
        return;
    }
    Handin last = std::ranges::max(theirs, {}, [](const Handin& h) {
        const auto real =
            std::ranges::count_if(h.files, [](const HandedFile& f) { return !f.stored.empty(); });
        return std::tuple(real > 0, h.time,
                          real > 0 ? std::ranges::max(h.files, {}, &HandedFile::attempt).attempt
                                   : 0);
    });
    last.people = people;
    for (const Handin& other : theirs) {
        if (other.key != last.key) {
            last.notes.push_back("the team also handed in as " + other.key +
                                 ", which is not graded");
        }
    }
    handins.push_back(std::move(last));
}

} // namespace

bool names(const std::string& word, const Person& person) {
    const std::string lower = lowered(word);
    return !word.empty() && (lower == lowered(person.name) || lower == lowered(person.id) ||
                             lower == lowered(person.email));
}

const Handin& handinNamed(const std::string& word, const std::vector<Handin>& handins) {
    const std::vector<std::size_t> found = matches(word, handins);
    if (found.empty()) {
        throw UsageError("no student is named '" + word +
                         "'. The first column of grades.csv has the names.");
    }
    return handins[found[0]];
}

void formTeams(const fs::path& file, std::vector<Handin>& handins) {
    if (!fs::exists(file)) {
        return;
    }
    const Csv csv(detail::readFile(file), file);
    for (std::size_t row = 0; row < csv.rows(); ++row) {
        try {
            formTeam(csv, row, handins);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", file.string(), row + 1, error.what()));
        }
    }
    std::ranges::sort(handins, {}, &Handin::key);
}

std::vector<Override> readOverrides(const fs::path& file, const Course& course,
                                    std::vector<Handin>& handins) {
    if (!fs::exists(file)) {
        detail::writeFile(file, "student,exercise,points,reason\n");
    }
    const Csv csv(detail::readFile(file), file);
    std::vector<std::size_t> columns;
    for (const char* title : {"student", "exercise", "points", "reason"}) {
        if (!csv.column({title})) {
            throw UsageError(file.string() +
                             ":1: the header must be student,exercise,points,reason");
        }
        columns.push_back(*csv.column({title}));
    }

    std::vector<Override> overrides;
    for (std::size_t row = 1; row < csv.rows(); ++row) {
        if (csv.isBlank(row)) {
            continue;
        }
        try {
            const std::string word = csv.cell(row, columns[0]);
            const std::optional<double> points = csv.number(row, columns[2]);
            if (word.empty() || csv.cell(row, columns[1]).empty() || !points || *points < 0 ||
                !csv.cell(row, csv.columns(0)).empty()) {
                throw UsageError("a row needs a student, an exercise, points from 0 and a reason. "
                                 "Put quotes around a cell with a comma.");
            }
            if (matches(word, handins).empty()) {
                handins.push_back({.key = folderNameOf(word),
                                   .people = {{word, word}},
                                   .notes = {"is in overrides.csv, but not in the download"}});
            }
            const Override next{handinNamed(word, handins).key,
                                course.exercise(csv.cell(row, columns[1])).id, *points,
                                csv.cell(row, columns[3])};
            if (std::ranges::any_of(overrides, [&](const Override& o) {
                    return o.student == next.student && o.exercise == next.exercise;
                })) {
                throw UsageError(
                    fmt::format("an earlier row sets {} for {} too", next.exercise, next.student));
            }
            overrides.push_back(next);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", file.string(), row + 1, error.what()));
        }
    }
    return overrides;
}

} // namespace gpulab
