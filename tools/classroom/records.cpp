#include "classroom/records.h"

#include "report/chart.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

std::string withoutCommentsAndSpaces(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        const std::size_t skip = text.starts_with("//") ? text.find('\n')
                                 : text.starts_with("/*")
                                     ? std::min(text.find("*/", 2), text.size()) + 2
                                     : 1;
        if (skip == 1 && std::isspace(static_cast<unsigned char>(text[0])) == 0) {
            kept += text[0];
        }
        text.remove_prefix(std::min(skip, text.size()));
    }
    return kept;
}

std::string pointsText(const std::optional<double>& points, const char* otherwise = "") {
    return points ? fmt::format("{:.10g}", *points) : otherwise;
}

} // namespace

bool ExerciseMark::isRanked() const {
    return measured &&
           std::ranges::all_of(findings, [](Kind kind) { return kind == Kind::TooSlow; });
}

std::optional<double> Record::total(const std::vector<Exercise>& exercises) const {
    double sum = 0;
    for (std::size_t i = 0; i < marks.size(); ++i) {
        sum += exercises[i].weight * marks[i].points.value_or(0);
    }
    return status() == "graded" ? std::optional(sum) : std::nullopt;
}

std::string Record::status() const {
    const auto nothing = [](const ExerciseMark& m) {
        return !m.points && m.handedIn == Picked::State::Nothing;
    };
    if (std::ranges::all_of(marks, nothing)) {
        return "nothing";
    }
    return std::ranges::all_of(marks, [&](const ExerciseMark& m) { return m.points || nothing(m); })
               ? "graded"
               : "review";
}

std::vector<std::string> Record::notes(const std::vector<Exercise>& exercises) const {
    std::vector<std::string> all = handin.notes;
    for (std::size_t i = 0; i < marks.size(); ++i) {
        for (const std::string& note : marks[i].notes) {
            all.push_back(exercises[i].id + ": " + note);
        }
    }
    return all;
}

double maxTotal(const std::vector<Exercise>& exercises) {
    double sum = 0;
    for (const Exercise& exercise : exercises) {
        sum += exercise.weight * exercise.rubric.maxScore();
    }
    return sum;
}

std::string latenessOf(const Handin& handin, std::optional<std::int64_t> due) {
    if (due && handin.time > due) {
        const std::int64_t minutes = (*handin.time - *due + 59) / 60;
        return fmt::format("{} h {} min", minutes / 60, minutes % 60);
    }
    return handin.markedLate ? "late" : "";
}

bool equalsASolution(const Exercise& exercise, const std::map<std::string, std::string>& files) {
    for (const fs::path& folder : {exercise.solutionFolder, exercise.solutionFolder / "cpu"}) {
        std::size_t own = 0;
        std::size_t equal = 0;
        for (const std::string& name : exercise.files) {
            if (fs::exists(folder / name)) {
                ++own;
                equal += files.contains(name) &&
                                 withoutCommentsAndSpaces(files.at(name)) ==
                                     withoutCommentsAndSpaces(detail::readFile(folder / name))
                             ? 1
                             : 0;
            }
        }
        if (own > 0 && equal == own) {
            return true;
        }
    }
    return false;
}

void takeResult(ExerciseMark& mark, const std::optional<Result>& result) {
    std::vector<std::string> reasons =
        result ? result->review : std::vector<std::string>{"it has not been graded yet"};
    for (const Check& check : result ? result->checks : std::vector<Check>()) {
        for (const Finding& finding :
             mark.handedIn == Picked::State::Complete ? check.findings : std::vector<Finding>()) {
            mark.findings.insert(finding.kind);
        }
        if (check.isPending() && result->isUnfinished() &&
            std::ranges::count(reasons, check.reason) == 0) {
            reasons.push_back(check.reason);
        }
    }
    if (result && result->measured) {
        mark.measured = result->measured;
        mark.device = result->device;
    }
    if (mark.override) {
        mark.points = mark.override->points;
        mark.notes = {
            fmt::format("set to {:g} in overrides.csv: {}", *mark.points, mark.override->reason)};
    } else if (reasons.empty() && mark.handedIn != Picked::State::Nothing) {
        mark.points = result->score();
    } else if (mark.handedIn == Picked::State::Complete) { // The others have their note already.
        mark.notes.insert(mark.notes.end(), reasons.begin(), reasons.end());
    }
}

std::string gradesCsv(const std::vector<Record>& records, const std::vector<Exercise>& exercises) {
    std::string text = "student,name,id,email,late";
    for (const Exercise& exercise : exercises) {
        text += "," + exercise.id;
    }
    text += ",total,max,status,notes\n";
    for (const Record& record : records) {
        for (const Person& person : record.handin.people) {
            text += fmt::format("{},{},{},{},{}", csvCell(record.handin.key), csvCell(person.name),
                                csvCell(person.id), csvCell(person.email), record.late);
            for (const ExerciseMark& mark : record.marks) {
                text += "," + pointsText(mark.points);
            }
            text +=
                fmt::format(",{},{},{},{}\n", pointsText(record.total(exercises)),
                            pointsText(maxTotal(exercises)), record.status(),
                            csvCell(fmt::format("{}", fmt::join(record.notes(exercises), "; "))));
        }
    }
    return text;
}

MarkList markListOf(const std::vector<Record>& records, const std::vector<Exercise>& exercises) {
    MarkList list;
    for (const Record& record : records) {
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            list[record.handin.key + "/" + exercises[i].id] = record.marks[i].points;
        }
    }
    return list;
}

std::vector<std::string> changesBetween(const MarkList& before, const MarkList& now) {
    MarkList both = before;
    both.insert(now.begin(), now.end());
    std::vector<std::string> changes;
    for (const auto& [key, ignored] : before.empty() ? MarkList() : both) {
        const auto text = [&, &which = key](const MarkList& list) {
            return list.contains(which) ? pointsText(list.at(which), "no mark") : "absent";
        };
        if (text(before) != text(now)) {
            changes.push_back(fmt::format("{}: {} -> {}", key, text(before), text(now)));
        }
    }
    return changes;
}

} // namespace gpulab
