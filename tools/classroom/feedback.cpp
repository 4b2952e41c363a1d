#include "classroom/feedback.h"

#include "classroom/graded_languages.h"
#include "classroom/lateness.h"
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

std::string replayCommand(const TermExercise& exercise, Language language) {
    std::string replay = "gpulab check " + exercise.id;
    if (languagesOf(exercise.starter).size() > 1) {
        replay += fmt::format(" --language {}", nameOf(language));
    }
    return replay;
}

/// What stands above the verdict, on the page and in the text.
struct MarkHeading {
    std::string score, caveat, late, extendedTo, policy;
    std::vector<BreakdownRow> breakdown;
};

MarkHeading markHeadingOf(const TermExercise& exercise, const ExerciseMark& mark, Shown shown) {
    if (shown == Shown::WorkOnly) {
        return {.caveat = std::string("This is about the work alone. Your own mark is in the "
                                      "gradebook.") +
                          (mark.hidesCases() ? " Further cases count too." : "")};
    }
    const bool late = mark.late.status == Lateness::Status::Late;
    MarkHeading heading{.caveat = caveatOf(mark),
                        .late = late ? trimmed(mark.late.delay + " late") : "",
                        .extendedTo = mark.extendedTo.known() ? describe(mark.extendedTo) : "",
                        .policy = mark.isPenalized ? describe(exercise.late) : "",
                        .breakdown = breakdownOf(exercise, mark, isFinalForStudent(mark))};
    if (isFinalForStudent(mark)) {
        heading.score = fmt::format("{:g} / {:g}", *mark.points, exercise.maxPoints());
    } else if (mark.result) {
        heading.score = "not final";
    }
    return heading;
}

Json exerciseFeedback(const TermExercise& exercise, const ExerciseMark& mark, const Store& store,
                      Shown shown) {
    const Result result = mark.result ? mark.result->forStudent() : Result();
    const bool isFinal = shown == Shown::All && isFinalForStudent(mark) && !mark.override;
    const MarkHeading heading = markHeadingOf(exercise, mark, shown);
    const auto rowData = [](const BreakdownRow& row) {
        return Json{{"label", row.label},
                    {"points", row.points},
                    {"comment", row.comment},
                    {"isSum", row.isSum}};
    };
    Json section = sectionOf(result, result.provenance ? store.details(result) : Json(), isFinal);
    section.update({{"replay", replayCommand(exercise, result.language)},
                    {"heading", inWordsOf(result.language, exercise.title)},
                    {"score", heading.score},
                    {"caveat", heading.caveat},
                    {"late", heading.late},
                    {"extendedTo", heading.extendedTo},
                    {"policy", heading.policy},
                    {"hasBreakdown", !heading.breakdown.empty()},
                    {"breakdown", listOf(heading.breakdown, rowData)},
                    {"team", mark.inATeam},
                    {"notes", listOf(mark.studentNotes, htmlWithCode)},
                    {"files", result.provenance ? gradedFilesText(exercise, mark) : ""}});
    return section;
}

Json markItemJson(const MarkItem& item) {
    constexpr std::array kinds{"judged", "by-hand", "late", "adjustment"};
    return {{"kind", kinds.at(static_cast<std::size_t>(item.kind))},
            {"label", item.label},
            {"score", marks(item.points)},
            {"maxScore", marks(item.maximum)},
            {"comment", item.comment}};
}

} // namespace

std::string feedbackPage(const Kit& kit, const Course& course, const Store& store,
                         const Record& record, const std::vector<TermExercise>& exercises) {
    VerdictPage page{"Feedback for " + record.person.name, course.title};
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        page.sections.push_back(exerciseFeedback(exercises[i], record.marks[i], store, Shown::All));
    }
    return pageHtml(kit, page);
}

std::string exercisePage(const Kit& kit, const Course& course, const Store& store,
                         const TermExercise& exercise, const ExerciseMark& mark, Shown shown) {
    VerdictPage page{"Feedback for " + exercise.id, course.title};
    page.sections.push_back(exerciseFeedback(exercise, mark, store, shown));
    return pageHtml(kit, page);
}

std::string exerciseText(const TermExercise& exercise, const ExerciseMark& mark, Shown shown) {
    const MarkHeading heading = markHeadingOf(exercise, mark, shown);
    std::string text = trimmed("Feedback for " + exercise.id + "   " + heading.score) + "\n\n";
    const auto say = [&](const char* before, const std::string& what, const char* after) {
        text += what.empty() ? "" : wrapped(printable(before + what + after), 0);
    };
    say("", heading.caveat, "");
    say("Handed in ", heading.late, ".");
    say("The due date was extended to ", heading.extendedTo, ".");
    say("In this exercise, ", heading.policy, ".");
    for (const BreakdownRow& row : heading.breakdown) {
        text +=
            "  " +
            trimmed(fmt::format("{:28} {:>10}  {}", row.label, row.points, oneLine(row.comment))) +
            "\n";
    }
    for (const std::string& note : mark.studentNotes) {
        say("Note: ", note, ".");
    }
    if (mark.result && mark.result->provenance) {
        say("Graded: ", gradedFilesText(exercise, mark), ".");
        text += "\nThe automatic checks:\n" +
                resultText(mark.result->forStudent(),
                           replayCommand(exercise, mark.result->language), {});
    }
    return text;
}

std::string markSummary(const TermExercise& exercise, const ExerciseMark& mark) {
    const bool final = isFinalForStudent(mark);
    std::vector<std::string> sentences;
    if (!final && mark.result) {
        sentences.emplace_back("Some of the cases that count are not shown yet");
    } else if (!final) {
        sentences.emplace_back("Nothing was handed in");
    } else if (mark.items.empty()) {
        sentences.push_back(fmt::format("{:g} / {:g}", *mark.points, exercise.maxPoints()));
    }
    sentences.push_back(breakdownText(exercise, mark, final));
    if (mark.override) {
        sentences.push_back(trimmed(caveatOf(mark)));
    } else if (mark.result) {
        for (const Check& check : mark.result->forStudent().checks) {
            if (check.status == CheckStatus::Failed) {
                sentences.push_back("Failed: " + titleOf(check));
            }
        }
    }
    std::erase(sentences, "");
    const std::string text = fmt::format("{}: {}", exercise.id, fmt::join(sentences, ". "));
    return text.ends_with('.') ? text : text + ".";
}

std::string markJson(const ExerciseMark& mark, const TermExercise& exercise, Reader reader) {
    const Result whole =
        mark.result ? *mark.result : unjudgedResult(exercise, {"nothing was handed in"});
    Json json = Json::parse(resultJson(reader == Reader::Student ? whole.forStudent() : whole));
    const bool final =
        reader == Reader::Student ? isFinalForStudent(mark) : mark.points.has_value();
    json["final"] = final;
    if (!exercise.byHand.empty()) {
        json["judgedMaxScore"] = marks(whole.maxScore);
        json["maxScore"] = marks(exercise.maxPoints());
    }
    if (final && !mark.items.empty()) {
        json["breakdown"] = listOf(mark.items, markItemJson);
        json["score"] = marks(*mark.points);
        json["pendingScore"] = 0;
    }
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
