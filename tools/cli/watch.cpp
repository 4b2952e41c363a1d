// Files are compared by content twenty times a second. Events do not arrive on WSL's Windows
// drives or over NFS, times are coarse there, and an editor that saves by renaming defeats both.
#include "cli/invocation.h"
#include "cli/keyboard.h"
#include "cli/shared_options.h"
#include "judge/standby.h"
#include "report/course_view.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <future>

namespace gpulab {

namespace {

using namespace std::chrono_literals;

constexpr char ctrlD = '\4';

struct WatchOptions {
    std::string id;

    void declare(OptionParser parser) {
        parser.add("id", id, "By default the one you are in, or else the next to do");
    }
};

/// The result with only the first of its findings.
Result firstThingToFix(Result result) {
    bool found = false;
    for (Check& check : result.checks) {
        if (found) {
            check.findings.clear();
        } else if (!check.findings.empty()) {
            check.findings.resize(1);
            found = true;
        }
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
    ~Watcher() { cancelCheck(); }

    void run() {
        Keyboard keyboard;
        for (std::optional<char> key; key != 'q' && key != ctrlD; key = keyboard.next(50ms)) {
            throwIfInterrupted();
            if (key) {
                handleKey(*key);
            }
            pollFiles();
            if (check_.valid() && check_.wait_for(0s) == std::future_status::ready) {
                finishCheck();
            }
        }
    }

private:
    void handleKey(char key) {
        if (key == 'h') {
            printWithKeys(hintsText(*exercise_, revealHint(course_, *exercise_), call_.style));
        } else if (key == 'l') {
            printWithKeys(courseText(course_, readProgress(course_, warn), call_.style));
        } else if (key == 'a' && result_) {
            const std::string replay = SourceOptions().replayCommand(call_, *result_);
            printWithKeys(resultText(*result_, replay, call_.style));
        } else if (key == 'n') {
            goToNextExercise();
        } else if (key == 'r' || key == 't') {
            checked_.reset();
            timed_ = key == 't';
        }
    }

    void goToNextExercise() {
        const Exercise* next = nextExercise(course_, readProgress(course_, warn), exercise_);
        if (next == nullptr) {
            printWithKeys("No other exercise is left to do.\n");
            return;
        }
        cancelCheck();
        exercise_ = next;
        checked_.reset();
        timed_ = false;
    }

    /// Starts a check only when two polls agree, so that a half-saved file is not checked.
    void pollFiles() {
        Submission now;
        try {
            now = readSubmission(*exercise_, exercise_->folder);
        } catch (const std::exception&) {
            return; // An editor may be replacing the file just now.
        }
        const std::string hash = now.hash();
        const bool steady = hash == lastPolledHash_;
        lastPolledHash_ = hash;
        if (steady && (!checked_ || checked_->hash() != hash)) {
            startCheck(std::move(now));
        }
    }

    void startCheck(Submission submission) {
        std::shared_ptr<Standby> standby;
        if (standby_.valid() && standby_.wait_for(0s) == std::future_status::ready) {
            standby = standby_.get();
        }
        cancelCheck();
        checked_ = std::move(submission);
        result_.reset();
        JudgeOptions options{.stages = exercise_->rubric.stages(timed_),
                             .seed = freshSeed(),
                             .standby = std::move(standby)};
        timed_ = false;
        print(fmt::format("{}Watching exercises/{}/{}, whose README.md is the lab sheet.\n\n",
                          call_.style.redraws ? "\033[H\033[2J" : "\n", exercise_->unit,
                          exercise_->id));
        check_ = std::async(std::launch::async, [this, run = currentRun(), exercise = exercise_,
                                                 files = *checked_, options = std::move(options)] {
            return judge(call_.kit, run, *exercise, files, options).result;
        });
    }

    void finishCheck() {
        result_ = check_.get();
        if (checked_) {
            saveProgress(course_, *exercise_, [&](ExerciseProgress& progress) {
                recordResult(progress, *exercise_, *checked_, *result_);
            });
            standby_ = std::async(std::launch::async, [this, run = currentRun(),
                                                       exercise = exercise_, files = *checked_] {
                return std::make_shared<Standby>(call_.kit, run, *exercise, files);
            });
        }
        print(resultText(firstThingToFix(*result_), "", call_.style) +
              closingText(result_->verdict()) + keyHelp());
    }

    static std::string closingText(Verdict verdict) {
        if (verdict == Verdict::Failed) {
            return "";
        }
        const char* state =
            verdict == Verdict::Passed ? "Done." : "Nothing failed, but not all was checked.";
        return fmt::format("\n  {} Press n for the next exercise.\n", state);
    }

    void cancelCheck() {
        stop_.request_stop();
        check_ = {}; // Dropping a future waits for its thread.
        standby_ = {};
        stop_ = {};
    }

    /// Options for background work that the next cancelCheck() stops.
    RunOptions currentRun() const {
        RunOptions run = call_.run;
        run.stop = stop_.get_token();
        return run;
    }

    void printWithKeys(const std::string& text) const { print("\n" + text + keyHelp()); }

    std::string keyHelp() const {
        return "\n" +
               call_.style.paint(Tone::Faint, "h hint   n next exercise   a all findings   t time "
                                              "it   r again   l list   q quit") +
               "\n";
    }

    const Invocation& call_;
    const Course& course_;
    const Exercise* exercise_;
    std::string lastPolledHash_;
    std::optional<Submission> checked_;
    std::stop_source stop_;
    std::future<Result> check_;
    std::future<std::shared_ptr<Standby>> standby_;
    std::optional<Result> result_;
    bool timed_ = false;
};

const Exercise& exerciseToWatch(const Course& course, const std::string& id) {
    if (!id.empty()) {
        return course.exercise(id);
    }
    if (const Exercise* here = course.exerciseHere()) {
        return *here;
    }
    const Exercise* next = nextExercise(course, readProgress(course, warn));
    return next != nullptr ? *next : course.exercises.back();
}

int runWatch(const Invocation& call, const WatchOptions& options) {
    if (call.json) {
        throw UsageError("watch does not end, and so has no JSON. Use `gpulab check --json`.");
    }
    const Course course = loadCourse(call.course);
    Watcher(call, course, exerciseToWatch(course, options.id)).run();
    return exitPassed;
}

} // namespace

void addWatchCommand(CommandLine& line) {
    line.add("watch", "Check an exercise on every save", runWatch);
}

} // namespace gpulab
