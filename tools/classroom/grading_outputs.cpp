#include "classroom/grading_outputs.h"

#include "classroom/class_report.h"
#include "classroom/feedback.h"
#include "classroom/junit.h"
#include "classroom/names.h"
#include "classroom/platforms.h"
#include "classroom/returns.h"
#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

void addFeedbackFiles(FileTree& files, const Kit& kit, const Course& course, const Store& store,
                      const std::vector<Record>& records,
                      const std::vector<TermExercise>& exercises) {
    std::string suites;
    for (const Record& record : records) {
        const std::string folder = "feedback/" + record.key + "/";
        files[folder + "feedback.html"] = feedbackPage(kit, course, store, record, exercises);
        std::vector<Result> results;
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            const ExerciseMark& mark = record.marks[i];
            if (mark.result) {
                results.push_back(*mark.result);
            }
            if (mark.result || mark.points) {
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

std::vector<const Result*> resultsOf(const std::vector<Record>& records) {
    std::vector<const Result*> results;
    for (const Record& record : records) {
        for (const ExerciseMark& mark : record.marks) {
            if (mark.result) {
                results.push_back(mark.result.get());
            }
        }
    }
    return results;
}

void addDownloadToSummary(GradingSummary& summary, const Download& download) {
    summary.layout = nameOf(download.layout);
    std::set<std::string> senders;
    for (const Handin& handin : download.handins) {
        senders.insert(handin.sender.key);
    }
    summary.submissions = senders.size();
    for (const std::string& name : download.unclaimed) {
        summary.review.push_back(name + " belongs to no student, and was left out");
    }
}

/// A hold that many students share is one line, since the class table has it for each.
void addHoldsToSummary(GradingSummary& summary, const std::vector<Record>& records,
                       const std::string& id, std::size_t exercise) {
    constexpr std::size_t mostRepeats = 3;
    std::map<std::string, std::vector<std::string>> holders;
    for (const Record& record : records) {
        for (const std::string& hold : record.marks[exercise].holds) {
            holders[hold].push_back(record.key);
        }
    }
    for (const Record& record : records) {
        for (const std::string& hold : record.marks[exercise].holds) {
            const std::vector<std::string>& keys = holders[hold];
            if (keys.size() <= mostRepeats) {
                summary.review.push_back(fmt::format("{}: {}: {}", record.key, id, hold));
            } else if (record.key == keys[0]) {
                summary.review.push_back(
                    fmt::format("{} students ({}): {}: {}", keys.size(), listed(keys), id, hold));
            }
        }
    }
}

void addPoliciesToSummary(GradingSummary& summary, const Course& course,
                          const GradingOptions& options, const std::vector<Record>& records,
                          const Term& term) {
    for (std::size_t i = 0; !options.platform && i < term.exercises.size(); ++i) {
        const TermExercise& exercise = term.exercises[i];
        const Exercise* today = course.find(exercise.id);
        if (today != nullptr &&
            (today->late != exercise.late || today->byHand != exercise.byHand)) {
            summary.settings.push_back(exercise.id +
                                       ": it keeps the late policy and the parts by hand that it "
                                       "was graded with. Name it with --exercise to apply today's");
        }
        if (!exercise.late.deducts() || !exercise.isAmong(options.exercises)) {
            continue;
        }
        const std::size_t count = std::ranges::count_if(
            records, [&](const Record& record) { return record.marks[i].isPenalized; });
        summary.settings.push_back(fmt::format(
            "{}: {}. That applies to {}{}", exercise.id, describe(exercise.late),
            counted(count, "student"),
            exercise.due.known() ? "" : ". With no --due, only what Canvas marks as late is late"));
    }
}

std::vector<Person> absentStudents(const Classroom& classroom, const std::vector<Record>& records) {
    std::set<StudentIndex> absent = classroom.sheets().enrolled();
    for (const Record& record : records) {
        absent.erase(record.student);
    }
    std::vector<Person> people;
    people.reserve(absent.size());
    for (const StudentIndex student : absent) {
        people.push_back(classroom.students()[student].person);
    }
    return people;
}

/// Adds the holds of the whole term, but notes and settings only for the exercises of this run.
void addMarksToSummary(GradingSummary& summary, const GradingOptions& options,
                       const std::vector<Record>& records, const Term& term) {
    const auto isNamed = [&](const TermExercise& exercise) {
        return std::ranges::count(options.exercises, exercise.id) > 0;
    };
    for (std::size_t i = 0; i < term.exercises.size(); ++i) {
        const TermExercise& exercise = term.exercises[i];
        addHoldsToSummary(summary, records, exercise.id, i);
        if (!isNamed(exercise)) {
            continue;
        }
        std::size_t undated = 0;
        for (const Record& record : records) {
            for (const std::string& note : record.marks[i].notes) {
                summary.notes.push_back(fmt::format("{}: {}: {}", record.key, exercise.id, note));
            }
            if (record.marks[i].late.status == Lateness::Status::Unknown) {
                ++undated;
            }
        }
        if (exercise.due.known()) {
            summary.settings.push_back(exercise.id + ": due on " + describe(exercise.due));
        }
        if (undated > 0) {
            summary.settings.push_back(fmt::format("{}: lateness is unknown for {}. Files' own "
                                                   "times are not believed; for Moodle, give "
                                                   "an up-to-date worksheet as --gradebook",
                                                   exercise.id, counted(undated, "student")));
        }
        if (exercise.visibilityGiven) {
            summary.settings.push_back(
                fmt::format("{}: the private cases are {}, as --visibility has set them",
                            exercise.id, nameOf(exercise.visibility)));
        }
    }
    for (const TermExercise& exercise : term.exercises) {
        if (isNamed(exercise) && !options.remove && exercise.teamsFile != term.teamsFile) {
            summary.settings.push_back(
                exercise.id + ": it keeps the teams that it was graded with. To give it those of "
                              "today's teams.csv, change that file and name this exercise next");
        }
    }
}

/// One student's results, in the format of `options.platform`.
std::string hostedResults(const Kit& kit, const RunOptions& run, const Course& course,
                          const GradingOptions& options, const Record& record, const Term& term) {
    const std::vector<Exercise> exercises = course.named(options.exercises);
    std::vector<Result> results;
    std::vector<std::string> doubts;
    for (const Exercise& exercise : exercises) {
        const ExerciseMark& mark = record.marks[term.indexOf(exercise.id)];
        const Submission nothing{.problems = {"nothing was handed in"}};
        Result result = mark.result ? *mark.result : judge(kit, run, exercise, nothing, {}).result;
        for (const std::string& hold : mark.holds) {
            if (!result.isUnfinished() && std::ranges::count(result.review, hold) == 0) {
                doubts.push_back(hold);
            }
        }
        result.review = mark.holds;
        results.push_back(std::move(result));
    }
    return platformResults(*options.platform, exercises, results, doubts);
}

} // namespace

GradingOutcome writeGradingOutputs(const Kit& kit, const RunOptions& run, const Course& course,
                                   const GradingOptions& options, const Store& store,
                                   Classroom& classroom, GradingSummary summary) {
    const Term& term = classroom.term();
    const std::vector<Record> records = classroom.marking().records();
    const MarkList marks = markListOf(records, term.exercises);
    const std::optional<Download>& download = classroom.download();
    summary.folder = store.folder();
    summary.changes = changesBetween(store.lastMarks(), marks);
    if (download) {
        addDownloadToSummary(summary, *download);
    }
    addMarksToSummary(summary, options, records, term);
    addPoliciesToSummary(summary, course, options, records, term);

    FileTree files = classroom.marking().sources();
    files.merge(classroom.gradebooks(records, summary));
    addFeedbackFiles(files, kit, course, store, records, term.exercises);
    files.merge(returnFiles(kit, course, store, classroom, records, options.exercises, summary));
    files["grades.csv"] = gradesCsv(records, term.exercises);
    ClassReport page{course,
                     term.exercises,
                     records,
                     summary.review,
                     summary.notes,
                     summary.changes,
                     store.state("roofs"),
                     absentStudents(classroom, records)};
    std::ranges::copy(summary.unmatched, std::back_inserter(page.review));
    std::ranges::copy(summary.settings, std::back_inserter(page.notes));
    files["report.html"] = classReportPage(kit, page, true);
    files["report-anonymous.html"] = classReportPage(kit, page, false);
    classroom.publish(files);
    store.keep(marks);
    store.removeDetailsOfAllBut(resultsOf(records));

    GradingOutcome outcome{.summary = std::move(summary),
                           .wroteGradebook = files.contains("gradebook.csv")};
    outcome.needsReview = std::ranges::any_of(
        records, [](const Record& r) { return r.status() == MarkStatus::Review; });
    if (download && download->layout == Layout::Single) {
        const Record& record = *std::ranges::find_if(
            records, [&](const Record& r) { return classroom.subjects().contains(r.student); });
        for (const std::string& id : options.exercises) {
            const ExerciseMark& mark = record.marks[term.indexOf(id)];
            if (!mark.result || mark.result->verdict() == Verdict::Failed) {
                outcome.singleFailed = true;
            }
        }
        if (options.platform) {
            writeFile(options.platformOut, hostedResults(kit, run, course, options, record, term));
        }
    }
    return outcome;
}

} // namespace gpulab
