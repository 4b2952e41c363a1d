// Files are compared by content twenty times a second. Events do not arrive on WSL's Windows
// drives or over NFS, times are coarse there, and an editor that saves by renaming defeats both.
#include "cli/commands.h"
#include "cli/keyboard.h"
#include "judge/standby.h"
#include "report/course_view.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <future>

namespace gpulab {

namespace {

using namespace std::chrono_literals;

/// The result with only the first of its findings.
Result firstThingToFix(Result result) {
    bool found = false;
    for (Check& check : result.checks) {
        check.findings.resize(found ? 0 : std::min<std::size_t>(check.findings.size(), 1));
        found |= !check.findings.empty();
        if (found) {
            check.warnings.clear();
        }
    }
    return result;
}

class Watcher {
public:
    Watcher(const Invocation& call, const Course& course, const Exercise& exercise)
        : call_(call), course_(course), exercise_(&exercise) {}
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher() { dropCheck(); }

    void run() {
        Keyboard keyboard;
        for (std::optional<char> key; key != 'q' && key != '\4'; key = keyboard.next(50ms)) {
            throwIfInterrupted();
            if (key) {
                obey(*key);
            }
            lookAtFiles();
            if (check_.valid() && check_.wait_for(0s) == std::future_status::ready) {
                finishCheck();
            }
        }
    }

private:
    void obey(char key) {
        if (key == 'h') {
            Invocation::print("\n" +
                              hintsText(*exercise_, revealHint(course_, *exercise_), call_.style) +
                              keys());
        } else if (key == 'l') {
            Invocation::print("\n" + courseText(course_, progress(), call_.style) + keys());
        } else if (key == 'a' && result_) {
            Invocation::print("\n" + resultText(*result_, call_.replayOf(*result_), call_.style) +
                              keys());
        } else if (key == 'n') {
            const Exercise* next = nextExercise(course_, progress(), exercise_);
            if (next == nullptr) {
                return Invocation::print("\nNo other exercise is left to do.\n" + keys());
            }
            dropCheck();
            exercise_ = next;
        }
        if (key == 'n' || key == 'r' || key == 't') {
            checked_.reset();
            timed_ = key == 't';
        }
    }

    /// Waits until two looks agree, so that half a save is not checked.
    void lookAtFiles() {
        Submission now;
        try {
            now = readSubmission(*exercise_, exercise_->folder);
        } catch (const std::exception&) {
            return; // It vanished between two calls.
        }
        const bool steady = std::exchange(lastSeen_, now.hash()) == now.hash();
        if (steady && (!checked_ || checked_->hash() != now.hash())) {
            startCheck(std::move(now));
        }
    }

    void startCheck(Submission submission) {
        std::shared_ptr<Standby> standby;
        if (standby_.valid() && standby_.wait_for(0s) == std::future_status::ready) {
            standby = standby_.get();
        }
        dropCheck();
        checked_ = std::move(submission);
        result_.reset();
        JudgeOptions options{.stages = exercise_->rubric.stages(timed_),
                             .seed = freshSeed(),
                             .standby = std::move(standby)};
        timed_ = false;
        Invocation::print(fmt::format(
            "{}Watching exercises/{}/{}, whose README.md is the lab sheet.\n\n",
            call_.style.redraws ? "\033[H\033[2J" : "\n", exercise_->unit, exercise_->id));
        check_ = std::async(std::launch::async, [this, run = currentRun(), exercise = exercise_,
                                                 files = *checked_, options = std::move(options)] {
            return judge(call_.kit, run, *exercise, files, options).result;
        });
    }

    void finishCheck() {
        result_ = check_.get();
        if (checked_) {
            Invocation::remember(course_, *exercise_, [&](ExerciseProgress& standing) {
                recordResult(standing, *exercise_, *checked_, *result_);
            });
            standby_ = std::async(std::launch::async, [this, run = currentRun(),
                                                       exercise = exercise_, files = *checked_] {
                return std::make_shared<Standby>(call_.kit, run, *exercise, files);
            });
        }
        Invocation::print(resultText(firstThingToFix(*result_), "", call_.style) +
                          closing(result_->verdict()) + keys());
    }

    static std::string closing(Verdict verdict) {
        if (verdict == Verdict::Failed) {
            return "";
        }
        const char* state =
            verdict == Verdict::Passed ? "Done." : "Nothing failed, but not all was checked.";
        return fmt::format("\n  {} Press n for the next exercise.\n", state);
    }

    void dropCheck() {
        stop_.request_stop();
        check_ = {}; // Each waits for its thread.
        standby_ = {};
        stop_ = {};
    }

    /// For work that the next dropCheck() ends.
    RunOptions currentRun() const {
        RunOptions run = call_.run;
        run.stop = stop_.get_token();
        return run;
    }

    Progress progress() const { return readProgress(course_, Invocation::warn); }

    std::string keys() const {
        return "\n" +
               call_.style.paint(Tone::Faint, "h hint   n next exercise   a all findings   t time "
                                              "it   r again   l list   q quit") +
               "\n";
    }

    const Invocation& call_;
    const Course& course_;
    const Exercise* exercise_;
    std::string lastSeen_;
    std::optional<Submission> checked_;
    std::stop_source stop_;
    std::future<Result> check_;
    std::future<std::shared_ptr<Standby>> standby_;
    std::optional<Result> result_;
    bool timed_ = false;
};

} // namespace

int runWatch(const Invocation& call) {
    if (call.options.json) {
        throw UsageError("watch does not end, and so has no JSON. Use `gpulab check --json`.");
    }
    const Course course = loadCourse(call.options.course);
    const Exercise* exercise =
        call.options.id.empty() ? course.exerciseHere() : &course.exercise(call.options.id);
    exercise = exercise != nullptr ? exercise
                                   : nextExercise(course, readProgress(course, Invocation::warn));
    Watcher(call, course, exercise != nullptr ? *exercise : course.exercises.back()).run();
    return exitPassed;
}

} // namespace gpulab
