#include "classroom/download.h"
#include "classroom/names.h"
#include "classroom/slurm.h"
#include "cli/commands.h"
#include "cli/grade_outputs.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

using detail::UsageError;

GraderOptions graderOptionsOf(const Options& options) {
    GraderOptions result{.jobs = options.jobs > 0 ? options.jobs
                                                  : std::clamp(detail::usableCores() / 2, 1U, 16U),
                         .untimed = options.untimed,
                         .keepGoing = options.keepGoing,
                         .protection = protectionNamed(options.protection),
                         .visibility = visibilityNamed(options.visibility)};
    if (options.platform.empty()) { // On a platform, the path holds the student's own files only.
        result.secrets = {options.path, options.gradebook};
    }
    return result;
}

/// One run over a download: sort it out, judge what has changed, and write all that follows.
class Grading {
public:
    Grading(const Invocation& call, const Course& course, const Store& store, Grader& grader)
        : call_(call), options_(call.options), course_(course), store_(store), grader_(grader),
          exercises_(grader.exercises()) {}

    int run() {
        // The instructor's own mistakes come to light before anything takes time.
        due_ = timeIn(options_.due);
        if (!options_.due.empty() && !due_) {
            throw UsageError("--due needs a date and a time, such as \"2027-03-01 23:59\"");
        }
        GradeOutputs outputs(call_, course_, store_, grader_);
        collect();
        if (replays()) {
            return replay();
        }
        for (const Exercise& exercise : exercises_) { // The base code, for JPlag and MOSS.
            Store::mirror(store_.folder() / "starters" / exercise.id,
                          readSubmission(exercise, exercise.folder).files);
        }
        judgeWhatChanged();
        return outputs.write(records_, summary_);
    }

private:
    bool replays() const { return !options_.student.empty() && !options_.again; }

    void collect() {
        call_.kit.progress("reading " + options_.path);
        const detail::ScratchFolder unpacked;
        Download download = openDownload({options_.path, unpacked.path(), store_.folder(),
                                          options_.single || !options_.platform.empty()},
                                         course_);
        summary_.layout = download.layout;
        for (const std::string& name : download.unclaimed) {
            summary_.review.push_back(name + " belongs to no student, and was left out");
        }
        formTeams(store_.folder() / "teams.csv", download.handins);
        overrides_ = readOverrides(store_.folder() / "overrides.csv", course_, download.handins);
        const std::string chosen =
            options_.student.empty() ? "" : handinNamed(options_.student, download.handins).key;
        for (Handin& handin : download.handins) {
            const bool wanted = chosen.empty() || handin.key == chosen;
            if (wanted || options_.again) {
                collectOne(std::move(handin), wanted);
            }
        }
    }

    void collectOne(Handin handin, bool wanted) {
        const std::vector<Picked> picked = pickFiles(handin, course_, exercises_);
        handin.files = {};
        Record& record = records_.emplace_back(Record{handin, latenessOf(handin, due_)});
        for (std::size_t i = 0; i < exercises_.size(); ++i) {
            const GradingTask task{handin.key, i};
            ExerciseMark& mark = record.marks.emplace_back(
                ExerciseMark{.handedIn = picked[i].state, .notes = picked[i].problems});
            mark.notes.insert(mark.notes.end(), picked[i].notes.begin(), picked[i].notes.end());
            if (equalsASolution(exercises_[i], picked[i].files)) {
                mark.notes.emplace_back("it equals a shipped solution");
            }
            for (const Override& set : overrides_) {
                mark.override = set.student == handin.key && set.exercise == exercises_[i].id
                                    ? set
                                    : mark.override;
            }
            if (replays()) {
                Store::mirror(replayed_.path() / exercises_[i].id, picked[i].files);
                problems_.push_back(picked[i].problems);
                continue;
            }
            Store::mirror(store_.filesOf(handin.key, exercises_[i].id), picked[i].files);
            if (picked[i].state != Picked::State::Complete) {
                store_.keep(handin.key, grader_.refusal(task, picked[i].problems,
                                                        picked[i].state != Picked::State::Unclear));
            } else if (wanted && (options_.again || !grader_.isCurrent(task))) {
                tasks_.push_back(task);
            }
        }
    }

    int replay() {
        if (options_.json && exercises_.size() > 1) {
            throw UsageError("--student with --json gives one result: name one --exercise");
        }
        grader_.prepare(false);
        int status = exitPassed;
        for (std::size_t i = 0; i < exercises_.size(); ++i) {
            const GradingTask task{records_[0].handin.key, i, replayed_.path() / exercises_[i].id};
            const Picked::State state = records_[0].marks[i].handedIn;
            const std::optional<Result> stored = store_.result(task.student, exercises_[i].id);
            call_.kit.progress("judging " + task.student);
            const Result result =
                state == Picked::State::Complete
                    ? grader_.judgeOne(task)
                    : grader_.refusal(task, problems_[i], state != Picked::State::Unclear);
            Invocation::print(options_.json ? resultJson(result)
                                            : resultText(result, "", call_.style));
            call_.tell(
                stored ? fmt::format(
                             "\n  The stored result has {:g} points. --again would replace it.\n\n",
                             stored->score())
                       : "");
            status = status == exitPassed ? exitStatusOf(result.verdict()) : status;
        }
        return status;
    }

    void judgeWhatChanged() {
        summary_.judged = tasks_.size();
        if (tasks_.empty()) {
            return;
        }
        if (options_.slurm) {
            return judgeOnSlurm();
        }
        call_.kit.progress("trying the sandbox and the exercises");
        grader_.prepare(options_.platform.empty() && records_.size() > 1);
        std::size_t done = 0;
        call_.kit.progress(fmt::format("0 of {} judged", tasks_.size()));
        grader_.run(tasks_, [&](const GradingTask& task, const Result& result) {
            call_.tell(fmt::format("  [{}/{}] {}: {} {:g} / {:g}{}\n", ++done, tasks_.size(),
                                   task.student, result.exercise, result.score(), result.maxScore,
                                   result.isUnfinished() ? ", not final" : ""));
            call_.kit.progress(fmt::format("{} of {} judged", done, tasks_.size()));
        });
    }

    void judgeOnSlurm() {
        std::vector<std::string> command{call_.kit.root / "bin/gpulab",
                                         "grade",
                                         fs::absolute(options_.path),
                                         "--course",
                                         course_.root,
                                         "--out",
                                         store_.folder(),
                                         "--jobs",
                                         "1"};
        std::ranges::copy(options_.gradingFlags(), std::back_inserter(command));
        if (!options_.gradebook.empty()) { // So that each task checks that it is closed.
            command.push_back("--gradebook=" + fs::absolute(options_.gradebook).string());
        }
        if (!call_.kit.deviceSelector.empty()) {
            command.push_back("--device=" + call_.kit.deviceSelector);
        }
        for (const Exercise& exercise : exercises_) {
            command.insert(command.end(), {"--exercise", exercise.id});
        }
        call_.kit.progress(fmt::format("waiting for Slurm to judge {}", tasks_.size()));
        if (std::string failure = runOnSlurm(store_, tasks_, command, options_.slurmOptions);
            !failure.empty()) {
            summary_.review.push_back(std::move(failure));
        }
    }

    const Invocation& call_;
    const Options& options_;
    const Course& course_;
    const Store& store_;
    Grader& grader_;
    const std::vector<Exercise>& exercises_;
    std::optional<std::int64_t> due_;
    std::vector<Override> overrides_;
    std::vector<Record> records_;
    std::vector<GradingTask> tasks_;
    GradingSummary summary_;

    // One student's files, and what is wrong with them, for a replay that leaves the store alone.
    detail::ScratchFolder replayed_;
    std::vector<std::vector<std::string>> problems_;
};

} // namespace

int runGrade(const Invocation& call) {
    const Options& options = call.options;
    const Course course = loadCourse(options.course);
    const std::vector<Exercise> exercises = course.named(options.ids);
    std::error_code absent;
    if (fs::equivalent(options.path, options.out, absent) ||
        fs::equivalent(options.gradebook, fs::path(options.out) / "gradebook.csv", absent)) {
        throw UsageError("--out would overwrite what it is made from. Name another folder.");
    }
    const Store store(options.out);
    std::optional<detail::FileLock> alone;
    if (!options.task) { // Slurm's tasks work for the run that holds it.
        call.kit.progress("waiting for another run in " + options.out);
        alone.emplace(store.state("lock"));
        store.removePartialFiles();
    }
    Grader grader(call.kit, course, exercises, store, graderOptionsOf(options));
    if (!options.task && !options.selfTest) {
        return Grading(call, course, store, grader).run();
    }
    grader.prepare(options.selfTest);
    grader.run(options.task ? slurmShare(store, *options.task) : std::vector<GradingTask>(),
               [&](const GradingTask& task, const Result& result) {
                   call.tell(task.student + ": " + result.exercise + "\n");
               });
    return exitPassed;
}

} // namespace gpulab
