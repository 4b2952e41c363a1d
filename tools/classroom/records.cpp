#include "classroom/records.h"

#include "classroom/names.h"
#include "report/chart.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace gpulab {

namespace {

std::string pointsText(const std::optional<double>& points, const char* otherwise = "") {
    return points ? fmt::format("{:.10g}", *points) : otherwise;
}

std::vector<std::size_t> indicesOrAll(std::vector<std::size_t> some, std::size_t count) {
    if (some.empty()) {
        some.resize(count);
        std::iota(some.begin(), some.end(), 0);
    }
    return some;
}

std::vector<std::string> reasonsToHold(const PickedFiles& picked, const Result& result) {
    if (!picked.canBeJudged()) {
        return picked.problems;
    }
    std::vector<std::string> holds = result.review;
    for (const Check& check : result.checks) {
        if (check.isPending() && result.isUnfinished() &&
            std::ranges::count(holds, check.reason) == 0) {
            holds.push_back(check.reason);
        }
    }
    for (const Doubt& doubt : picked.doubts) {
        if (doubt.onlyIfZero ? result.score() <= 0 : result.score() < result.maxScore - 1e-9) {
            holds.push_back(doubt.text);
        }
    }
    return holds;
}

/// One value if the student's exercises agree, and otherwise a list by exercise.
std::string latenessCell(const Record& record, const std::vector<TermExercise>& exercises) {
    std::set<std::string> values;
    std::vector<std::string> named;
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        if (const ExerciseMark& mark = record.marks[i]; mark.result) {
            values.insert(mark.late.text());
            if (mark.late.status != Lateness::Status::OnTime) {
                named.push_back(exercises[i].id + ": " + mark.late.text());
            }
        }
    }
    return values.size() == 1 ? *values.begin() : fmt::format("{}", fmt::join(named, "; "));
}

} // namespace

bool ExerciseMark::hidesCases() const {
    return result && std::ranges::any_of(result->checks, [](const Check& check) {
               return check.visibility > Visibility::Visible;
           });
}

ExerciseMark markOf(const PickedFiles& picked, std::shared_ptr<const Result> result,
                    const std::optional<Override>& override, bool outdated) {
    ExerciseMark mark{
        .result = std::move(result), .notes = picked.notes, .studentNotes = picked.notes};
    if (mark.result) {
        mark.holds = reasonsToHold(picked, *mark.result);
    }
    if (override && outdated) {
        mark.holds.push_back(fmt::format(
            "{} sets {:g} for an earlier attempt. Delete that row to let the new attempt count, or "
            "change its points or reason to let it stand",
            baseNameOf(override->place), override->points));
    } else if (override) {
        mark.override = override;
        mark.points = override->points;
        mark.holds.clear();
        mark.notes.push_back(
            fmt::format("set to {:g} in overrides.csv: {}", *mark.points, override->reason));
    } else if (mark.result && mark.holds.empty()) {
        mark.points = mark.result->score();
        for (const Doubt& doubt : picked.doubts) {
            if (!doubt.onlyIfZero) {
                mark.notes.push_back(doubt.text);
            }
        }
    }
    return mark;
}

std::vector<BreakdownRow> breakdownOf(const TermExercise& exercise, const ExerciseMark& mark,
                                      bool final) {
    const auto outOf = [](double points, double maximum) {
        return fmt::format("{:g} / {:g}", points, maximum);
    };
    std::vector<BreakdownRow> rows;
    double sum = 0;
    for (const MarkItem& item : mark.items) {
        if (!final && (item.kind == MarkItem::Kind::Judged || item.kind == MarkItem::Kind::Late)) {
            continue;
        }
        if (item.kind == MarkItem::Kind::Late) {
            if (exercise.byHand.empty()) {
                rows.clear(); // It would say the same twice.
            }
            rows.push_back(
                {"Before the late penalty", outOf(sum, exercise.maxPoints()), "", !rows.empty()});
        }
        const bool isPart = item.kind <= MarkItem::Kind::ByHand;
        rows.push_back(
            {item.label,
             isPart ? outOf(item.points, item.maximum) : fmt::format("{:+g}", item.points),
             item.comment});
        sum += item.points;
    }
    if (final && !rows.empty()) {
        rows.push_back({"Mark", outOf(mark.points.value_or(0), exercise.maxPoints()), "", true});
    }
    return rows;
}

std::string breakdownText(const TermExercise& exercise, const ExerciseMark& mark, bool final) {
    std::vector<std::string> parts;
    for (const BreakdownRow& row : breakdownOf(exercise, mark, final)) {
        parts.push_back(row.label + ": " + row.points +
                        (row.comment.empty() ? "" : " (" + row.comment + ")"));
    }
    return fmt::format("{}", fmt::join(parts, ". "));
}

Result unjudgedResult(const TermExercise& exercise, const std::vector<std::string>& reasons) {
    return {.exercise = exercise.id,
            .maxScore = exercise.maxScore,
            .checks = {{.status = CheckStatus::NotRun,
                        .maxScore = exercise.maxScore,
                        .reason = fmt::format("{}", fmt::join(reasons, "; "))}}};
}

MarkStatus Record::status(const std::vector<std::size_t>& some) const {
    MarkStatus status = MarkStatus::Nothing;
    for (const std::size_t i : indicesOrAll(some, marks.size())) {
        if (!marks[i].holds.empty()) {
            return MarkStatus::Review;
        }
        if (marks[i].points) {
            status = MarkStatus::Graded;
        }
    }
    return status;
}

std::optional<double> Record::total(const std::vector<TermExercise>& exercises,
                                    const std::vector<std::size_t>& some) const {
    double sum = 0;
    for (const std::size_t i : indicesOrAll(some, marks.size())) {
        sum += exercises[i].weight * marks[i].points.value_or(0);
    }
    return status(some) == MarkStatus::Graded ? std::optional(sum) : std::nullopt;
}

double maxTotal(const std::vector<TermExercise>& exercises, const std::vector<std::size_t>& some) {
    double sum = 0;
    for (const std::size_t i : indicesOrAll(some, exercises.size())) {
        sum += exercises[i].weight * exercises[i].maxPoints();
    }
    return sum;
}

std::string gradesCsv(const std::vector<Record>& records,
                      const std::vector<TermExercise>& exercises) {
    constexpr std::array statusNames{"graded", "review", "nothing"};
    std::string text = "student,name,id,email,late";
    for (const TermExercise& exercise : exercises) {
        text += "," + exercise.id;
    }
    text += ",total,max,status,notes\n";
    for (const Record& record : records) {
        const Person& person = record.person;
        text +=
            fmt::format("{},{},{},{},{}", csvCell(record.key), csvCell(person.name),
                        csvCell(person.id), csvCell(person.email), latenessCell(record, exercises));
        std::vector<std::string> notes;
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            text += "," + pointsText(record.marks[i].points);
            for (const auto* list : {&record.marks[i].holds, &record.marks[i].notes}) {
                for (const std::string& note : *list) {
                    notes.push_back(exercises[i].id + ": " + note);
                }
            }
            if (record.marks[i].points && !record.marks[i].items.empty()) {
                notes.push_back(exercises[i].id + ": " +
                                breakdownText(exercises[i], record.marks[i], true));
            }
        }
        text += fmt::format(",{},{},{},{}\n", pointsText(record.total(exercises)),
                            pointsText(maxTotal(exercises)),
                            statusNames.at(static_cast<std::size_t>(record.status())),
                            csvCell(fmt::format("{}", fmt::join(notes, "; "))));
    }
    return text;
}

MarkList markListOf(const std::vector<Record>& records,
                    const std::vector<TermExercise>& exercises) {
    MarkList list;
    for (const Record& record : records) {
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            if (record.marks[i].points || record.marks[i].result) {
                list[record.key + "/" + exercises[i].id] = record.marks[i].points;
            }
        }
    }
    return list;
}

std::vector<std::string> changesBetween(const MarkList& before, const MarkList& now) {
    std::set<std::string> exercises;
    for (const auto& [key, points] : before) {
        exercises.insert(baseNameOf(key));
    }
    MarkList both = before;
    both.insert(now.begin(), now.end());
    std::vector<std::string> changes;
    for (const auto& [key, points] : both) {
        const auto text = [&, &which = key](const MarkList& list) {
            return list.contains(which) ? pointsText(list.at(which), "no mark") : "absent";
        };
        if (exercises.contains(baseNameOf(key)) && text(before) != text(now) &&
            (points || now.contains(key))) {
            changes.push_back(fmt::format("{}: {} -> {}", key, text(before), text(now)));
        }
    }
    return changes;
}

} // namespace gpulab
