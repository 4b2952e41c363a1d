#include "classroom/class_report.h"

#include "classroom/class_table.h"
#include "judge/roofs.h"
#include "page/template.h"
#include "report/chart.h"
#include "result/units.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

constexpr std::size_t leaders = 10;

Json bar(const std::string& label, std::size_t count, std::size_t most) {
    return {{"label", label},
            {"count", std::to_string(count)},
            {"width", std::to_string(100 * count / std::max<std::size_t>(most, 1))}};
}

/// In tenths of the maximum, with full marks apart.
Json distributionOf(const std::vector<double>& points, double maximum) {
    std::array<std::size_t, 11> counts{};
    for (const double value : points) {
        const double tenths = maximum > 0 ? 10 * value / maximum + 1e-9 : 10;
        ++counts[std::min<std::size_t>(static_cast<std::size_t>(tenths), 10)];
    }
    Json bars = Json::array();
    for (std::size_t i = counts.size(); i-- > 0;) {
        const double from = maximum * static_cast<double>(i) / 10;
        const char* prefix = i == 10 || maximum == 10 ? "" : "from ";
        bars.push_back(
            bar(fmt::format("{}{:g}", prefix, from), counts[i], std::ranges::max(counts)));
    }
    return bars;
}

std::set<FindingKind> findingsOf(const ExerciseMark& mark) {
    std::set<FindingKind> kinds;
    for (const Check& check : mark.result ? mark.result->checks : std::vector<Check>()) {
        for (const Finding& finding : check.findings) {
            kinds.insert(finding.kind);
        }
    }
    return kinds;
}

/// A team's timing counts once, for the member who handed it in.
bool isTimed(const ExerciseMark& mark) {
    return mark.isSubmitter && mark.result && mark.result->measured;
}

/// Whether it has no finding but being slow.
bool isRanked(const ExerciseMark& mark) {
    return std::ranges::all_of(findingsOf(mark),
                               [](FindingKind kind) { return kind == FindingKind::TooSlow; });
}

Json commonestFindings(const std::vector<Record>& records, std::size_t exercise) {
    std::map<FindingKind, std::size_t> students;
    for (const Record& record : records) {
        for (const FindingKind kind : findingsOf(record.marks[exercise])) {
            ++students[kind];
        }
    }
    std::vector<std::pair<FindingKind, std::size_t>> sorted(students.begin(), students.end());
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto& entry) { return entry.second; });
    return listOf(sorted, [&](const auto& entry) {
        return bar(std::string(nameOf(entry.first)), entry.second, sorted[0].second);
    });
}

/// All that were timed: the ranked ones first, and those by rate, since their cases may differ.
std::vector<const Record*> ranking(const std::vector<Record>& records, std::size_t exercise) {
    std::vector<const Record*> timed;
    for (const Record& record : records) {
        if (isTimed(record.marks[exercise])) {
            timed.push_back(&record);
        }
    }
    std::ranges::stable_sort(timed, std::greater(), [&](const Record* r) {
        return std::pair(isRanked(r->marks[exercise]),
                         rateOf(*r->marks[exercise].result->measured));
    });
    return timed;
}

Json exerciseData(const ClassReport& report, std::size_t index, bool withNames, Chart& chart) {
    const TermExercise& exercise = report.exercises[index];
    std::vector<double> points;
    for (const Record& record : report.records) {
        if (record.marks[index].points) {
            points.push_back(record.marks[index].points.value_or(0));
        }
    }
    std::ranges::sort(points);

    Json board = Json::array();
    std::size_t place = 0;
    for (const Record* record : ranking(report.records, index)) {
        const ExerciseMark& mark = record->marks[index];
        const Measured& m = *mark.result->measured;
        std::string name = fmt::format("Place {}", place + 1);
        if (withNames) {
            name = record->person.name + (mark.inATeam ? " and team" : "");
        }
        if (!chart.roofs.empty() && mark.result->device == chart.roofs[0].name) {
            std::string label;
            if (place < 3 && isRanked(mark)) {
                label = report.exercises.size() > 1 ? exercise.id + ": " + name : name;
            }
            chart.points.push_back({label, m.operations, m.bytes, m.seconds, m.integerWork});
        }
        if (isRanked(mark) && ++place <= leaders) {
            board.push_back(
                {{"place", std::to_string(place)},
                 {"name", withNames ? name : ""},
                 {"rate", roughly(rateOf(m)) + " " + rateUnitOf(m)},
                 {"fraction", m.roofFraction ? roughly(100 * *m.roofFraction) + "%" : ""}});
        }
    }
    const double median =
        points.empty() ? 0 : (points[points.size() / 2] + points[(points.size() - 1) / 2]) / 2;
    return {{"id", exercise.id},
            {"title", exercise.title},
            {"summary", points.empty() ? "No marks yet."
                                       : fmt::format("{}; the median is {:g} of {:g}.",
                                                     counted(points.size(), "mark"), median,
                                                     exercise.maxPoints())},
            {"marks", distributionOf(points, exercise.maxPoints())},
            {"findings", commonestFindings(report.records, index)},
            {"hasLeaders", !board.empty()},
            {"leaders", board}};
}

} // namespace

std::string classReportPage(const Kit& kit, const ClassReport& report, bool withNames) {
    std::map<std::string, std::size_t> devices{{"", 0}};
    std::map<MarkStatus, std::size_t> statuses{{MarkStatus::Nothing, report.absent.size()}};
    for (const Record& record : report.records) {
        ++statuses[record.status()];
        for (const ExerciseMark& mark : record.marks) {
            if (isTimed(mark)) {
                ++devices[mark.result->device];
            }
        }
    }
    Chart chart;
    const std::string commonest =
        std::ranges::max_element(devices, {}, [](const auto& d) { return d.second; })->first;
    for (const fs::path& folder : {kit.roofs(), report.roofs}) {
        if (const std::optional<Roof> roof = storedRoof(folder, commonest)) {
            chart = {"The class on " + commonest, {*roof}};
        }
    }

    Json data{
        {"course", report.course.title},
        {"summary", fmt::format("{}: {} graded, {} held, {} with nothing handed in.",
                                counted(report.records.size() + report.absent.size(), "student"),
                                statuses[MarkStatus::Graded], statuses[MarkStatus::Review],
                                statuses[MarkStatus::Nothing])},
        {"hasReview", withNames && !report.review.empty()},
        {"review", report.review},
        {"hasNotes", withNames && !report.notes.empty()},
        {"notes", report.notes},
        {"hasChanges", withNames && !report.changes.empty()},
        {"changes", report.changes},
        {"exercises", Json::array()}};
    for (std::size_t i = 0; i < report.exercises.size(); ++i) {
        data["exercises"].push_back(exerciseData(report, i, withNames, chart));
    }
    try {
        data["roofline"] =
            chart.points.empty() ? "" : svgDataUrl(chartPicture(chart, PictureFormat::Svg));
    } catch (const MachineError& error) {
        data["noRoofline"] = error.what();
    }
    if (!withNames) {
        return renderPage(kit, "class.html", data);
    }
    data["table"] = classTableOf(report.records, report.absent, report.exercises);
    return renderPage(kit, "class.html", data, {"sort.js"});
}

} // namespace gpulab
