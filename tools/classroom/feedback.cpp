#include "classroom/feedback.h"

#include "classroom/graded_languages.h"
#include "classroom/page.h"
#include "report/json.h"
#include "report/text.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

namespace gpulab {

namespace {

Json findingData(const Finding& finding) {
    Json places = Json::array();
    for (const SourceLocation& place : finding.places) {
        if (place.line > 0) {
            places.push_back({{"at", fmt::format("{}:{}", place.file, place.line)},
                              {"source", firstColumns(trimmed(place.source), 300)},
                              {"note", place.note}});
        }
    }
    return {{"kind", nameOf(finding.kind)},
            {"message", finding.message},
            {"places", places},
            {"detail", finding.detail},
            {"advice", adviceFor(finding)}};
}

bool isFinalForStudent(const ExerciseMark& mark) {
    return mark.override || (mark.points && !mark.hidesCases());
}

/// It must not depend on how hidden cases went.
std::string caveatOf(const ExerciseMark& mark) {
    if (mark.override) {
        return "Your instructor has set this mark. " + mark.override->reason;
    }
    if (!mark.result) {
        return "Nothing was handed in.";
    }
    if (mark.hidesCases()) {
        return "This is not your final mark. Further cases count too, and are not shown yet. If "
               "one of them fails, the exercise earns nothing.";
    }
    return mark.points ? "" : "This mark is not final: your instructor has still to look at it.";
}

Json exerciseFeedback(const TermExercise& exercise, const ExerciseMark& mark) {
    const Result result = mark.result ? mark.result->forStudent() : Result();
    const bool isFinal = isFinalForStudent(mark) && !mark.override;
    const auto checkData = [&](const Check& check) {
        const double score = result.rowScore(check);
        std::string points;
        if ((check.maxScore > 0 && !check.isPending()) || score < 0) {
            points = fmt::format("{:g} {} {:g}", score, isFinal ? "/" : "of", check.maxScore);
        }
        return Json{{"status", nameOf(check.status)},
                    {"stage", titleOf(check)},
                    {"headline",
                     check.status == CheckStatus::NotRun ? check.reason : headline(result, check)},
                    {"points", points},
                    {"findings", listOf(check.findings, findingData)},
                    {"warnings", listOf(check.warnings, findingData)}};
    };
    std::string score;
    if (isFinalForStudent(mark)) {
        score = fmt::format("{:g} / {:g}", *mark.points, exercise.maxScore);
    } else if (mark.result) {
        score = "not final";
    }
    const bool late = mark.late.status == Lateness::Status::Late;
    std::string replay = "gpulab check " + exercise.id;
    if (languagesOf(exercise.starter).size() > 1) {
        replay += fmt::format(" --language {}", nameOf(result.language));
    }
    return {{"replay", replay},
            {"title", exercise.title},
            {"score", score},
            {"caveat", caveatOf(mark)},
            {"late", late ? trimmed(mark.late.delay + " late") : ""},
            {"team", mark.inATeam},
            {"notes", mark.studentNotes},
            {"checks", listOf(result.checks, checkData)},
            {"output", result.output},
            {"device", result.device}};
}

} // namespace

std::string feedbackPage(const Kit& kit, const Course& course, const Record& record,
                         const std::vector<TermExercise>& exercises) {
    Json sections = Json::array();
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        sections.push_back(exerciseFeedback(exercises[i], record.marks[i]));
    }
    return renderPage(
        kit, "feedback.html",
        {{"course", course.title}, {"name", record.person.name}, {"exercises", sections}});
}

std::string markJson(const ExerciseMark& mark, const TermExercise& exercise, Reader reader) {
    const Result whole =
        mark.result ? *mark.result : unjudgedResult(exercise, {"nothing was handed in"});
    Json json = Json::parse(resultJson(reader == Reader::Student ? whole.forStudent() : whole));
    json["final"] = reader == Reader::Student ? isFinalForStudent(mark) : mark.points.has_value();
    if (mark.override) {
        json["override"] = {{"reason", mark.override->reason}, {"judgedScore", json["score"]}};
        json["score"] = marks(mark.override->points);
        json["pendingScore"] = 0;
    }
    if (reader == Reader::Instructor) {
        json["holds"] = mark.holds;
    }
    return dump(json);
}

} // namespace gpulab
