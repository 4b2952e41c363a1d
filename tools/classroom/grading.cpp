#include "classroom/grading.h"

#include "classroom/classroom.h"
#include "classroom/graded_languages.h"
#include "classroom/grading_outputs.h"
#include "classroom/slurm.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

GraderOptions graderOptionsOf(const GradingOptions& options, const fs::path& roofs) {
    GraderOptions result{.jobs = options.jobs.value_or(std::clamp(usableCores() / 2, 1U, 16U)),
                         .untimed = options.rules.untimed,
                         .keepGoing = options.rules.keepGoing,
                         .protection = options.rules.protection,
                         .roofs = roofs};
    if (!options.platform) { // On a platform, the download holds only the student's own files.
        result.secrets = {options.download, options.gradebook};
    }
    return result;
}

TermUpdate termUpdateOf(const GradingOptions& options, const Course& course) {
    TermUpdate update{.download = options.download,
                      .gradebook = options.gradebook,
                      .column = options.column,
                      .due = options.due,
                      .visibility = options.rules.visibility,
                      .single = options.single || options.platform.has_value(),
                      .hosted = options.platform.has_value(),
                      .student = options.student,
                      .files = options.files,
                      .remove = options.remove};
    for (const std::string& id : options.exercises) {
        if (std::ranges::count(update.exercises, id) == 0) {
            // What the course no longer has can still be removed.
            update.exercises.push_back(options.remove ? id : course.exercise(id).id);
        }
    }
    if (update.exercises.size() > 1 && !options.files.empty()) {
        throw UsageError("--file is for one exercise: name one --exercise");
    }
    std::error_code absent;
    if (fs::equivalent(options.gradebook, options.out / "gradebook.csv", absent)) {
        throw UsageError("--gradebook names the file that would be written. Leave the option out, "
                         "since --out remembers it, or name a new export.");
    }
    return update;
}

/// Makes the term's folder if it is new, and waits until no other run is using it.
FileLock lockTermFolder(const RunOptions& run, const GradingOptions& options) {
    const Store store(options.out);
    refuseUnfitFolder(store, options.download);
    if (options.download.empty() && !store.exists()) {
        throw UsageError(options.out.string() + " has no marks yet. Name a download to grade.");
    }
    store.create();
    run.progress("waiting for another run in " + options.out.string());
    FileLock lock(store.state("lock"));
    run.progress("reading " + (options.download.empty() ? options.out : options.download).string());
    return lock;
}

/// The term's folder, locked and read, with the update applied in memory.
struct OpenTerm {
    OpenTerm(const RunOptions& run, const Course& course, const GradingOptions& options,
             TermUpdate update)
        : lock(lockTermFolder(run, options)), store(options.out), texts(store.state("texts")),
          classroom(store, course, texts, std::move(update)) {}

    FileLock lock;
    Store store; ///< Read under the lock, since the run before may have drawn the seed.
    Texts texts;
    Classroom classroom;
};

/// Each exercise of the tasks, once for each language that it is to be judged in.
std::vector<Exercise> viewsOf(const std::vector<GradingTask>& tasks, const Course& course) {
    std::map<std::string, std::set<Language>> wanted;
    for (const GradingTask& task : tasks) {
        wanted[task.exercise].merge(languagesOf(task.files));
    }
    std::vector<Exercise> views;
    for (const auto& [id, languages] : wanted) {
        for (const Language language : languages) {
            views.push_back(course.exercise(id).in(language));
        }
    }
    return views;
}

/// What each element of a Slurm array runs.
std::vector<std::string> slurmTaskCommand(const Kit& kit, const RunOptions& run,
                                          const Course& course, const GradingOptions& options,
                                          const Store& store, const std::string& exercise) {
    std::vector<std::string> command{kit.root / "bin/gpulab", "grade"};
    // A task reads neither of these two, but checks that its sandbox hides them.
    if (!options.download.empty()) {
        command.push_back(fs::absolute(options.download));
    }
    if (!options.gradebook.empty()) {
        command.push_back("--gradebook=" + fs::absolute(options.gradebook).string());
    }
    command.insert(command.end(), {"--course", course.root, "--out", store.folder(), "--jobs", "1",
                                   "--exercise", exercise});
    std::ranges::copy(options.rules.flags(), std::back_inserter(command));
    if (!run.deviceSelector.empty()) {
        command.push_back("--device=" + run.deviceSelector);
    }
    return command;
}

void judgeLocally(const RunOptions& run, const Grader& grader,
                  const std::vector<GradingTask>& tasks, const OnJudged& onJudged) {
    std::size_t done = 0;
    run.progress(fmt::format("0 of {} judged", tasks.size()));
    grader.run(tasks, [&](const GradingTask& task, const Result& result) {
        ++done;
        onJudged(task, result, done, tasks.size());
        run.progress(fmt::format("{} of {} judged", done, tasks.size()));
    });
}

} // namespace

std::vector<std::string> GradingRules::flags() const {
    std::vector<std::string> flags;
    if (protection) {
        flags.push_back(fmt::format("--protection={}", nameOf(*protection)));
    }
    if (visibility) {
        flags.push_back(fmt::format("--visibility={}", nameOf(*visibility)));
    }
    if (untimed) {
        flags.emplace_back("--untimed");
    }
    if (keepGoing) {
        flags.emplace_back("--keep-going");
    }
    return flags;
}

GradingOutcome gradeTerm(const Kit& kit, const RunOptions& run, const Course& course,
                         const GradingOptions& options, const OnJudged& onJudged) {
    OpenTerm term(run, course, options, termUpdateOf(options, course));
    Classroom& classroom = term.classroom;
    const fs::path roofs = term.store.state("roofs");
    Grader grader(kit, run, course, term.store, term.texts, graderOptionsOf(options, roofs));

    Again again;
    if (options.again) {
        again = {.everybody = options.student.empty(), .students = classroom.subjects()};
    }
    const std::vector<GradingTask> tasks =
        classroom.marking().tasks(grader, !options.rules.untimed, again);
    if (!tasks.empty() && !options.slurm) {
        run.progress("trying the sandbox and the exercises");
        const bool isAClass = !options.platform && classroom.marking().records().size() > 1;
        grader.prepare(viewsOf(tasks, course), isAClass);
    }
    classroom.save(tasks);
    const auto scoresSpeed = [&](const GradingTask& task) {
        return course.exercise(task.exercise).rubric.scores(Stage::Speed);
    };
    if (std::ranges::any_of(tasks, scoresSpeed)) {
        fs::remove_all(roofs); // Each run measures them anew.
    }

    GradingSummary summary{.judged = tasks.size()};
    if (!tasks.empty() && options.slurm) {
        run.progress(fmt::format("waiting for Slurm to judge {}", tasks.size()));
        const std::vector<std::string> command =
            slurmTaskCommand(kit, run, course, options, term.store, tasks[0].exercise);
        if (const auto failure = runOnSlurm(term.store, tasks, command, options.sbatchOptions)) {
            summary.review.push_back(*failure);
        }
    } else if (!tasks.empty()) {
        judgeLocally(run, grader, tasks, onJudged);
    }
    classroom.marking().takeStored(tasks, grader);
    return writeGradingOutputs(kit, run, course, options, term.store, classroom,
                               std::move(summary));
}

std::vector<ReplayedMark> replayStudent(const Kit& kit, const RunOptions& run, const Course& course,
                                        const GradingOptions& options) {
    OpenTerm term(run, course, options, termUpdateOf(options, course));
    Classroom& classroom = term.classroom;
    const ScratchFolder roofs;
    Grader grader(kit, run, course, term.store, term.texts, graderOptionsOf(options, roofs.path()));

    const std::vector<GradingTask> tasks =
        classroom.marking().tasksOf(classroom.subjects(), grader);
    grader.prepare(viewsOf(tasks, course), false);
    for (const GradingTask& task : tasks) {
        run.progress("judging " + task.student);
        classroom.marking().take(task, grader.judgeOne(task).result);
    }

    const std::vector<Record> records = classroom.marking().records();
    const auto record = std::ranges::find(records, *classroom.subjects().begin(), &Record::student);
    const MarkList stored = term.store.lastMarks();
    std::vector<ReplayedMark> replayed;
    for (const std::string& id : options.exercises) {
        const std::size_t index = classroom.term().indexOf(id);
        const ExerciseMark mark = record != records.end() ? record->marks[index] : ExerciseMark();
        ReplayedMark entry{.holds = mark.holds};
        if (mark.result) {
            entry.result = *mark.result;
            if (const auto points = stored.find(record->key + "/" + id); points != stored.end()) {
                entry.storedPoints = points->second;
            }
        } else {
            entry.result =
                unjudgedResult(classroom.term().exercises[index], {"nothing was handed in"});
        }
        replayed.push_back(std::move(entry));
    }
    return replayed;
}

void gradeSlurmShare(const Kit& kit, const RunOptions& run, const Course& course,
                     const GradingOptions& options, std::size_t index, std::size_t count,
                     const OnJudged& onJudged) {
    const Store store(options.out); // The run that waits for the array holds the lock.
    const Texts texts(store.state("texts"));
    Grader grader(kit, run, course, store, texts, graderOptionsOf(options, store.state("roofs")));
    const std::vector<GradingTask> tasks = slurmShare(store, index, count);
    grader.prepare(viewsOf(tasks, course), false);
    judgeLocally(run, grader, tasks, onJudged);
}

void selfTestGrading(const Kit& kit, const RunOptions& run, const Course& course,
                     const GradingOptions& options) {
    const Store store(options.out);
    const Texts texts(store.state("texts"));
    Grader grader(kit, run, course, store, texts, graderOptionsOf(options, store.state("roofs")));
    std::vector<Exercise> views;
    for (const Exercise& exercise : course.named(options.exercises)) {
        std::ranges::move(exercise.inEachLanguage(), std::back_inserter(views));
    }
    grader.prepare(views, true);
}

} // namespace gpulab
