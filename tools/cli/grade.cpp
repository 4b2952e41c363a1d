#include "classroom/slurm.h"
#include "cli/commands.h"
#include "cli/grade_outputs.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

GraderOptions graderOptionsOf(const Options& options, const fs::path& roofs) {
    GraderOptions result{.jobs = options.jobs > 0 ? options.jobs
                                                  : std::clamp(usableCores() / 2, 1U, 16U),
                         .untimed = options.untimed,
                         .keepGoing = options.keepGoing,
                         .protection = protectionNamed(options.protection),
                         .roofs = roofs};
    if (options.platform.empty()) { // On a platform, the path holds the student's own files only.
        result.secrets = {options.path, options.gradebook};
    }
    return result;
}

TermUpdate updateOf(const Options& options, const Course& course) {
    TermUpdate update{.download = options.path,
                      .gradebook = options.gradebook,
                      .column = options.column,
                      .due = options.due,
                      .visibility = visibilityNamed(options.visibility),
                      .single = options.single || !options.platform.empty(),
                      .hosted = !options.platform.empty(),
                      .student = options.student,
                      .files = options.files,
                      .remove = options.remove};
    for (const std::string& id : options.ids) {
        if (std::ranges::count(update.exercises, id) == 0) {
            // What the course no longer has can still be removed.
            update.exercises.push_back(options.remove ? id : course.exercise(id).id);
        }
    }
    if (update.exercises.size() > 1 && !options.files.empty()) {
        throw UsageError("--file is for one exercise: name one --exercise");
    }
    if (std::error_code absent;
        fs::equivalent(options.gradebook, fs::path(options.out) / "gradebook.csv", absent)) {
        throw UsageError("--gradebook names the file that would be written. Leave the option out, "
                         "since --out remembers it, or name a new export.");
    }
    return update;
}

std::set<std::string> exercisesOf(const std::vector<GradingTask>& tasks) {
    std::set<std::string> ids;
    for (const GradingTask& task : tasks) {
        ids.insert(task.exercise);
    }
    return ids;
}

/// Judges one student again and shows the verdict. It stores nothing.
int replay(const Invocation& call, const Store& store, Classroom& classroom, Grader& grader) {
    const Options& options = call.options;
    if (options.json && options.ids.size() > 1) {
        throw UsageError("--student with --json gives one result: name one --exercise");
    }
    const std::vector<GradingTask> tasks =
        classroom.marking().tasksOf(classroom.subjects(), grader);
    grader.prepare(exercisesOf(tasks), false);
    for (const GradingTask& task : tasks) {
        call.run.progress("judging " + task.student);
        classroom.marking().take(task, grader.judgeOne(task));
    }
    const std::vector<Record> records = classroom.marking().records();
    const auto record = std::ranges::find(records, *classroom.subjects().begin(), &Record::student);
    const MarkList stored = store.lastMarks();
    int status = exitPassed;
    for (const std::string& id : options.ids) {
        const std::size_t index = classroom.term().indexOf(id);
        const ExerciseMark mark = record != records.end() ? record->marks[index] : ExerciseMark();
        const Result result = mark.result ? *mark.result
                                          : unjudgedResult(classroom.term().exercises[index],
                                                           {"nothing was handed in"});
        Invocation::print(options.json ? resultJson(result) : resultText(result, "", call.style));
        for (const std::string& hold : mark.holds) {
            call.tell("\n" + wrapped("For review: " + hold, 2));
        }
        if (const auto points = mark.result ? stored.find(record->key + "/" + id) : stored.end();
            points != stored.end() && points->second) {
            call.tell(
                fmt::format("\n  The stored mark is {:g}. --again would store this result.\n\n",
                            *points->second));
        }
        status = status == exitPassed ? exitStatusOf(result.verdict()) : status;
    }
    return status;
}

/// Returns what went wrong, or "".
std::string judgeOnSlurm(const Invocation& call, const Course& course, const Store& store,
                         const std::vector<GradingTask>& tasks) {
    const Options& options = call.options;
    std::vector<std::string> command{call.kit.root / "bin/gpulab", "grade"};
    if (!options.path
             .empty()) { // This and the gradebook, for each task to check that they are closed.
        command.push_back(fs::absolute(options.path));
    }
    if (!options.gradebook.empty()) {
        command.push_back("--gradebook=" + fs::absolute(options.gradebook).string());
    }
    command.insert(command.end(), {"--course", course.root, "--out", store.folder(), "--jobs", "1",
                                   "--exercise", tasks[0].exercise});
    std::ranges::copy(options.gradingFlags(), std::back_inserter(command));
    if (!call.run.deviceSelector.empty()) {
        command.push_back("--device=" + call.run.deviceSelector);
    }
    call.run.progress(fmt::format("waiting for Slurm to judge {}", tasks.size()));
    return runOnSlurm(store, tasks, command, options.slurmOptions);
}

void judgeHere(const Invocation& call, const Grader& grader,
               const std::vector<GradingTask>& tasks) {
    std::size_t done = 0;
    call.run.progress(fmt::format("0 of {} judged", tasks.size()));
    grader.run(tasks, [&](const GradingTask& task, const Result& result) {
        call.tell(fmt::format("  [{}/{}] {}: {} {:g} / {:g}{}\n", ++done, tasks.size(),
                              task.student, result.exercise, result.score(), result.maxScore,
                              result.isUnfinished() ? ", not final" : ""));
        call.run.progress(fmt::format("{} of {} judged", done, tasks.size()));
    });
}

/// Adds to the record, judges what has changed, and writes all that follows.
int updateTerm(const Invocation& call, const Course& course, const Store& store,
               Classroom& classroom, Grader& grader) {
    const Options& options = call.options;
    Again again{options.again && options.student.empty()};
    if (options.again) {
        again.students = classroom.subjects();
    }
    const std::vector<GradingTask> tasks =
        classroom.marking().tasks(grader, !options.untimed, again);
    GradingSummary summary{.judged = tasks.size()};
    if (!tasks.empty() && !options.slurm) {
        call.run.progress("trying the sandbox and the exercises");
        const bool isAClass = options.platform.empty() && classroom.marking().records().size() > 1;
        grader.prepare(exercisesOf(tasks), isAClass);
    }
    classroom.save(tasks);
    if (std::ranges::any_of(tasks, [&](const GradingTask& task) {
            return course.exercise(task.exercise).rubric.stages(false).contains(Stage::Speed);
        })) {
        fs::remove_all(store.state("roofs"));
    }
    if (!tasks.empty() && options.slurm) {
        if (std::string failure = judgeOnSlurm(call, course, store, tasks); !failure.empty()) {
            summary.review.push_back(std::move(failure));
        }
    } else if (!tasks.empty()) {
        judgeHere(call, grader, tasks);
    }
    classroom.marking().takeStored(tasks, grader);
    return writeGradeOutputs(call, course, store, classroom, std::move(summary));
}

/// For the scripts that the kit writes: one element of a Slurm array, or a package's self-test.
int runForScript(const Invocation& call, const Course& course) {
    const Options& options = call.options;
    const Store store(options.out);
    const Texts texts(store.state("texts"));
    Grader grader(call.kit, call.run, course, store, texts,
                  graderOptionsOf(options, store.state("roofs")));
    if (options.selfTest) {
        grader.prepare({options.ids.begin(), options.ids.end()}, true);
        return exitPassed;
    }
    const std::vector<GradingTask> tasks = slurmShare(store, *options.task, options.tasks);
    grader.prepare(exercisesOf(tasks), false);
    judgeHere(call, grader, tasks);
    return exitPassed;
}

} // namespace

int runGrade(const Invocation& given) {
    Invocation call = given;
    Options& options = call.options;
    const Course course = loadCourse(options.course);
    // --exercise takes several words, and so also a path that follows it.
    if (options.path.empty() && options.ids.size() > 1 &&
        course.find(options.ids.back()) == nullptr && fs::exists(options.ids.back()) &&
        !options.remove) {
        options.path = options.ids.back();
        options.ids.pop_back();
    }
    if (options.task || options.selfTest) {
        return runForScript(call, course);
    }
    TermUpdate update = updateOf(options, course);
    const Store before(options.out);
    refuseUnfitFolder(before, options.path);
    if (options.path.empty() && !before.exists()) {
        throw UsageError(options.out + " has no marks yet. Name a download to grade.");
    }
    before.create();
    call.run.progress("waiting for another run in " + options.out);
    const FileLock alone(before.state("lock"));
    const Store store(options.out); // That run may have drawn the seed.

    call.run.progress("reading " + (options.path.empty() ? options.out : options.path));
    Texts texts(store.state("texts"));
    Classroom classroom(store, course, texts, std::move(update));
    const bool replays =
        !options.student.empty() && !options.again && !options.remove && options.files.empty();
    const ScratchFolder scratch;
    Grader grader(call.kit, call.run, course, store, texts,
                  graderOptionsOf(options, replays ? scratch.path() : store.state("roofs")));
    return replays ? replay(call, store, classroom, grader)
                   : updateTerm(call, course, store, classroom, grader);
}

} // namespace gpulab
