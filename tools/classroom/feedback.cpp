#include "classroom/feedback.h"

#include "classroom/page.h"
#include "report/text.h"

#include <fmt/format.h>

namespace gpulab {

namespace {

Json findingData(const Finding& finding) {
    Json places = Json::array();
    for (const Place& place : finding.places) {
        if (place.line > 0) {
            places.push_back({{"at", fmt::format("{}:{}", place.file, place.line)},
                              {"source", trimmed(place.source).substr(0, 300)},
                              {"note", place.note}});
        }
    }
    return {{"kind", nameOf(finding.kind)},
            {"message", finding.message},
            {"places", places},
            {"detail", finding.detail},
            {"advice", adviceFor(finding)}};
}

Json exerciseData(const Exercise& exercise, const ExerciseMark& mark, const Result& whole) {
    const Result result = whole.forStudent();
    const auto checkData = [&](const Check& check) {
        return Json{{"status", nameOf(check.status)},
                    {"stage", titleOf(check)},
                    {"headline",
                     check.status == CheckStatus::NotRun ? check.reason : headline(result, check)},
                    {"points", check.maxScore > 0 || check.score < 0
                                   ? fmt::format("{:g} / {:g}", check.score, check.maxScore)
                                   : ""},
                    {"findings", listOf(check.findings, findingData)},
                    {"warnings", listOf(check.warnings, findingData)}};
    };
    const char* caveat = mark.override                             ? ""
                         : mark.handedIn == Picked::State::Nothing ? "Nothing was handed in."
                         : !mark.points
                             ? "This mark is not final: your instructor has still to look at it."
                         : result.checks.size() < whole.checks.size()
                             ? "Further cases, which are not shown here, count too."
                             : "";
    return {
        {"id", exercise.id},
        {"title", exercise.title},
        {"score", fmt::format("{:g} / {:g}", mark.override ? mark.override->points : result.score(),
                              result.maxScore)},
        {"caveat", caveat},
        {"override",
         mark.override ? fmt::format("Your instructor has set this mark. {}", mark.override->reason)
                       : ""},
        {"checks", listOf(result.checks, checkData)},
        {"output", result.output},
        {"device", result.device}};
}

} // namespace

std::string feedbackPage(const Kit& kit, const Course& course, const Record& record,
                         const std::vector<Result>& results) {
    Json exercises = Json::array();
    for (std::size_t i = 0; i < results.size(); ++i) {
        exercises.push_back(
            exerciseData(course.exercise(results[i].exercise), record.marks[i], results[i]));
    }
    std::string people;
    for (const Person& person : record.handin.people) {
        people += (people.empty() ? "" : ", ") + person.name;
    }
    return renderPage(
        kit, "feedback.html",
        {{"course", course.title},
         {"people", people},
         {"late",
          record.late == "late" || record.late.empty() ? record.late : record.late + " late"},
         {"exercises", exercises}});
}

} // namespace gpulab
