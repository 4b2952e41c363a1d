#include "classroom/feedback.h"

#include "classroom/graded_languages.h"
#include "classroom/names.h"
#include "page/template.h"
#include "page/verdict_page.h"
#include "report/json.h"
#include "report/text.h"
#include "result/vocabulary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {

namespace {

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

std::string gradedFilesText(const TermExercise& exercise, const ExerciseMark& mark) {
    std::vector<std::string> files;
    for (const auto& [name, hash] : filesOfLanguage(mark.result->language, exercise.starter)) {
        const auto own = mark.gradedFiles.find(name);
        files.push_back(own == mark.gradedFiles.end() ? "the starter's " + name
                        : baseNameOf(own->second) == name
                            ? "your " + own->second
                            : fmt::format("your {} as {}", own->second, name));
    }
    return fmt::format("{}", fmt::join(files, " and "));
}

Json exerciseFeedback(const TermExercise& exercise, const ExerciseMark& mark, const Store& store) {
    const Result result = mark.result ? mark.result->forStudent() : Result();
    const bool isFinal = isFinalForStudent(mark) && !mark.override;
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
    Json section = sectionOf(result, result.provenance ? store.details(result) : Json(), isFinal);
    section.update({{"replay", replay},
                    {"heading", inWordsOf(result.language, exercise.title)},
                    {"score", score},
                    {"caveat", caveatOf(mark)},
                    {"late", late ? trimmed(mark.late.delay + " late") : ""},
                    {"team", mark.inATeam},
                    {"notes", listOf(mark.studentNotes, htmlWithCode)},
                    {"files", result.provenance ? gradedFilesText(exercise, mark) : ""}});
    return section;
}

} // namespace

std::string feedbackPage(const Kit& kit, const Course& course, const Store& store,
                         const Record& record, const std::vector<TermExercise>& exercises) {
    VerdictPage page{"Feedback for " + record.person.name, course.title};
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        page.sections.push_back(exerciseFeedback(exercises[i], record.marks[i], store));
    }
    return pageHtml(kit, page);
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
