#include "classroom/class_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

/// Marks sort above those that are held, and those above none at all.
Json pointsCell(const std::optional<double>& points, bool isHeld) {
    if (points) {
        return {{"text", fmt::format("{:g}", *points)}, {"order", fmt::format("{}", *points)}};
    }
    return {{"text", isHeld ? "held" : "–"}, {"order", isHeld ? "-1" : "-2"}, {"isHeld", isHeld}};
}

std::string latenessLabel(const ExerciseMark& mark) {
    switch (mark.late.status) {
    case Lateness::Status::Late:
        return mark.late.delay.empty() ? "late" : mark.late.delay + " late";
    case Lateness::Status::Unknown:
        return "time unknown";
    default:
        return mark.extendedTo.known() ? "extension" : "";
    }
}

Json classRowOf(const Record& record, const std::vector<TermExercise>& exercises) {
    Json cells = Json::array();
    Json holds = Json::array();
    std::size_t late = 0;
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        const ExerciseMark& mark = record.marks[i];
        Json cell = pointsCell(mark.points, !mark.holds.empty());
        cell["remark"] = latenessLabel(mark);
        cell["breakdown"] = mark.points ? breakdownText(exercises[i], mark, true) : "";
        cells.push_back(std::move(cell));
        late += mark.late.status == Lateness::Status::Late ? 1 : 0;
        for (const std::string& hold : mark.holds) {
            holds.push_back(exercises[i].id + ": " + hold);
        }
    }
    // A key has no character that means anything in a URL.
    return {{"name", record.person.name},
            {"key", record.key},
            {"total", pointsCell(record.total(exercises), record.status() == MarkStatus::Review)},
            {"cells", cells},
            {"late", std::to_string(late)},
            {"holdCount", std::to_string(holds.size())},
            {"holds", holds}};
}

} // namespace

Json classTableOf(const std::vector<Record>& records, const std::vector<Person>& absent,
                  const std::vector<TermExercise>& exercises) {
    std::multimap<std::string, Json> rows;
    for (const Record& record : records) {
        rows.emplace(caseFolded(record.person.name), classRowOf(record, exercises));
    }
    for (const Person& person : absent) {
        const Record nothing{.person = person,
                             .marks = std::vector<ExerciseMark>(exercises.size())};
        rows.emplace(caseFolded(person.name), classRowOf(nothing, exercises));
    }
    const auto columnOf = [](const TermExercise& exercise) {
        return Json{{"id", exercise.id},
                    {"maximum", fmt::format("{:g}", exercise.maxPoints())},
                    {"weight", exercise.weight == 1 ? "" : fmt::format("{:g}", exercise.weight)}};
    };
    return {{"maxTotal", fmt::format("{:g}", maxTotal(exercises))},
            {"columns", listOf(exercises, columnOf)},
            {"rows", listOf(rows, [](const auto& row) { return row.second; })}};
}

} // namespace gpulab
