#include "cli/grade_outputs.h"

#include "classroom/class_report.h"
#include "classroom/feedback.h"
#include "classroom/junit.h"
#include "classroom/platforms.h"
#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

void addStudentsFiles(FileTree& files, const Kit& kit, const Course& course,
                      const std::vector<Record>& records,
                      const std::vector<TermExercise>& exercises) {
    std::string suites;
    for (const Record& record : records) {
        const std::string folder = "feedback/" + record.key + "/";
        files[folder + "feedback.html"] = feedbackPage(kit, course, record, exercises);
        std::vector<Result> results;
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            const ExerciseMark& mark = record.marks[i];
            if (mark.result) {
                results.push_back(*mark.result);
            }
            if (mark.result || mark.override) {
                files[folder + exercises[i].id + ".json"] =
                    markJson(mark, exercises[i], Reader::Student);
                files[Store::resultPath(record.key, exercises[i].id)] =
                    markJson(mark, exercises[i], Reader::Instructor);
            }
        }
        suites += junitSuite(record.key, results);
    }
    files["junit.xml"] = junitDocument(suites);
}

/// Every hold of the term, and then the notes on the exercises that this run names.
void addReview(GradingSummary& summary, const Options& options, const std::vector<Record>& records,
               const std::vector<TermExercise>& exercises) {
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        const TermExercise& exercise = exercises[i];
        const bool named = std::ranges::count(options.ids, exercise.id) > 0;
        std::size_t undated = 0;
        for (const Record& record : records) {
            const ExerciseMark& mark = record.marks[i];
            const std::string lead = record.key + ": " + exercise.id + ": ";
            for (const std::string& hold : mark.holds) {
                summary.review.push_back(lead + hold);
            }
            for (const std::string& note : named ? mark.notes : std::vector<std::string>()) {
                summary.notes.push_back(lead + note);
            }
            undated += mark.late.status == Lateness::Status::Unknown ? 1 : 0;
        }
        if (named && exercise.due.known()) {
            summary.settings.push_back(exercise.id + ": due on " + describe(exercise.due));
        }
        if (named && undated > 0) {
            summary.settings.push_back(fmt::format("{}: lateness is unknown for {}. Files' own "
                                                   "times are not believed; for Moodle, give "
                                                   "an up-to-date worksheet as --gradebook",
                                                   exercise.id, counted(undated, "student")));
        }
        if (named && exercise.visibilityGiven) {
            summary.settings.push_back(
                fmt::format("{}: the private cases are {}, as --visibility has set them",
                            exercise.id, nameOf(exercise.visibility)));
        }
    }
}

/// The one student's results, for a hosted autograder.
std::string hostedResults(const Invocation& call, const Course& course, const Record& record,
                          const Term& term) {
    const std::vector<Exercise> exercises = course.named(call.options.ids);
    std::vector<Result> results;
    std::vector<std::string> doubts;
    for (const Exercise& exercise : exercises) {
        const ExerciseMark& mark = record.marks[term.indexOf(exercise.id)];
        Result& result =
            results.emplace_back(mark.result ? *mark.result
                                             : judge(call.kit, call.run, exercise,
                                                     {.problems = {"nothing was handed in"}}, {})
                                                   .result);
        std::ranges::copy_if(mark.holds, std::back_inserter(doubts), [&](const std::string& hold) {
            return !result.isUnfinished() && std::ranges::count(result.review, hold) == 0;
        });
        result.review = mark.holds;
    }
    return platformResults(*platformNamed(call.options.platform), exercises, results, doubts);
}

std::string summaryText(const Invocation& call, const GradingSummary& summary, bool gradebook,
                        bool held) {
    std::string text = "\n";
    if (!summary.layout.empty()) {
        text +=
            fmt::format("{} ({}); ", counted(summary.submissions, "submission"), summary.layout);
    }
    text += counted(summary.judged, "result") + " judged in this run.\n";
    for (const auto& [title, lines] : {std::pair{"Notes", &summary.notes},
                                       {"For review", &summary.review},
                                       {"Changed since the last run", &summary.changes},
                                       {"Not filled in the gradebook", &summary.unmatched},
                                       {"As it was understood", &summary.settings}}) {
        text += lines->empty() ? "" : "\n" + call.style.paint(Tone::Strong, title) + "\n";
        for (const std::string& line : *lines) {
            text += wrapped(line, 4).erase(0, 2);
        }
    }
    if (held) {
        text += fmt::format(
            "\nTo settle a hold, set the mark in overrides.csv, or name the file to grade:\n"
            "  gpulab grade --out {} --exercise ID --student NAME --file PATH\n",
            oneLine(shellWord(call.options.out)));
    }
    return text + fmt::format("\nWrote grades.csv, {}report.html and feedback/ in {}\n",
                              gradebook ? "gradebook.csv, " : "", oneLine(call.options.out));
}

} // namespace

int writeGradeOutputs(const Invocation& call, const Course& course, const Store& store,
                      Classroom& classroom, GradingSummary summary) {
    const Options& options = call.options;
    const std::vector<TermExercise>& exercises = classroom.term().exercises;
    const std::vector<Record> records = classroom.marking().records();
    const MarkList marks = markListOf(records, exercises);
    summary.folder = store.folder();
    summary.changes = changesBetween(store.lastMarks(), marks);
    const std::optional<Download>& download = classroom.download();
    if (download) {
        summary.layout = nameOf(download->layout);
        std::set<std::string> senders;
        for (const Handin& handin : download->handins) {
            senders.insert(handin.sender.key);
        }
        summary.submissions = senders.size();
        for (const std::string& name : download->unclaimed) {
            summary.review.push_back(name + " belongs to no student, and was left out");
        }
    }
    addReview(summary, options, records, exercises);
    for (const TermExercise& exercise : exercises) {
        if (std::ranges::count(options.ids, exercise.id) > 0 && !options.remove &&
            exercise.teamsFile != classroom.term().teamsFile) {
            summary.settings.push_back(
                exercise.id + ": it keeps the teams that it was graded with. To give it those of "
                              "today's teams.csv, change that file and name this exercise next");
        }
    }

    FileTree files = classroom.marking().sources();
    files.merge(classroom.gradebooks(records, summary));
    addStudentsFiles(files, call.kit, course, records, exercises);
    files["grades.csv"] = gradesCsv(records, exercises);
    ClassReport page{course,          exercises,           records, summary.review, summary.notes,
                     summary.changes, store.state("roofs")};
    std::ranges::copy(summary.unmatched, std::back_inserter(page.review));
    std::ranges::copy(summary.settings, std::back_inserter(page.notes));
    files["report.html"] = classReportPage(call.kit, page, true);
    files["report-anonymous.html"] = classReportPage(call.kit, page, false);
    classroom.publish(files);
    store.keep(marks);

    bool failed = false;
    if (download && download->layout == Layout::Single) {
        const Record& record = *std::ranges::find_if(
            records, [&](const Record& r) { return classroom.subjects().contains(r.student); });
        for (const std::string& id : options.ids) {
            const ExerciseMark& mark = record.marks[classroom.term().indexOf(id)];
            failed |= !mark.result || mark.result->verdict() == Verdict::Failed;
        }
        if (!options.platform.empty()) {
            writeFile(options.platformOut, hostedResults(call, course, record, classroom.term()));
        }
    }
    const bool held = std::ranges::any_of(
        records, [](const Record& r) { return r.status() == MarkStatus::Review; });
    Invocation::print(options.json
                          ? gradingJson(summary)
                          : summaryText(call, summary, files.contains("gradebook.csv"), held));
    if (held) {
        return exitIncomplete;
    }
    return failed ? exitFault : exitPassed;
}

} // namespace gpulab
