// Files are compared by content twenty times a second. Events do not arrive on WSL's Windows
// drives or over NFS, times are coarse there, and an editor that saves by renaming defeats both.
#include "authoring/links.h"
#include "cli/invocation.h"
#include "cli/keyboard.h"
#include "cli/shared_options.h"
#include "course/language_choice.h"
#include "judge/standby.h"
#include "page/details.h"
#include "page/verdict_page.h"
#include "report/course_view.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <future>
#include <utility>

namespace gpulab {

namespace {

using namespace std::chrono_literals;

constexpr char ctrlD = '\4';

struct WatchOptions {
    std::string id;
    std::optional<Language> language;

    void declare(OptionParser parser) {
        parser.add("id", id, "By default the one you are in, or else the next to do");
        declareLanguage(parser, language, "By default the one whose files were saved last");
    }
};

/// Where both are edited, the one that was saved last: a wrong guess lasts only until the next
/// save.
Language languageToStartIn(const Exercise& exercise) {
    if (exercise.languages.size() == 1 || editedLanguages(exercise, exercise.folder).size() < 2) {
        return inLanguageOfFiles(exercise, exercise.folder).language();
    }
    const auto savedAt = [&](const std::string& name) {
        std::error_code absent;
        return fs::last_write_time(exercise.folder / name, absent);
    };
    return languageOfFile(std::ranges::max(exercise.offeredFiles(), {}, savedAt));
}

class Watcher {
public:
    Watcher(const Invocation& call, const Course& course, const Exercise& exercise,
            std::optional<Language> language)
        : call_(call), course_(course), language_(language) {
        turnTo(exercise);
    }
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
            for (const Exercise& view : watched_) {
                pollFiles(view);
            }
            if (check_.valid() && check_.wait_for(0s) == std::future_status::ready) {
                finishCheck();
            }
        }
    }

private:
    struct Outcome {
        Result result;
        Json details; ///< Null unless the page is kept.
    };

    void turnTo(const Exercise& exercise) {
        const bool isFixed = language_ && exercise.offers(*language_);
        watched_ = isFixed ? std::vector{exercise.in(*language_)} : exercise.inEachLanguage();
        exercise_ = exercise.in(isFixed ? *language_ : languageToStartIn(exercise));
        lastPolledHashes_.clear();
    }

    void handleKey(char key) {
        if (key == 'h') {
            printWithKeys(hintsText(exercise_, revealHint(course_, exercise_), call_.style));
        } else if (key == 'l') {
            printWithKeys(courseText(course_, readProgress(course_, warn), call_.style));
        } else if (key == 'a' && result_) {
            const std::string replay = SourceOptions().replayCommand(call_, exercise_, *result_);
            printWithKeys(resultText(*result_, replay, call_.style));
        } else if (key == 'n') {
            goToNextExercise();
        } else if (key == 'r' || key == 't') {
            checked_.reset();
            timed_ = key == 't';
        } else if (key == 's') {
            checked_.reset();
            keepsPage_ = true;
        }
    }

    void goToNextExercise() {
        const Exercise* next =
            nextExercise(course_, readProgress(course_, warn), course_.find(exercise_.id));
        if (next == nullptr) {
            printWithKeys("No other exercise is left to do.\n");
            return;
        }
        cancelCheck();
        turnTo(*next);
        checked_.reset();
        timed_ = false;
    }

    /// Starts a check only when two polls agree, so that a half-saved file is not checked. A save
    /// in the other language turns to that language.
    void pollFiles(const Exercise& view) {
        Submission now;
        try {
            now = readSubmission(view, view.folder);
        } catch (const std::exception&) {
            return; // An editor may be replacing the file just now.
        }
        const std::string hash = now.hash();
        const std::string before = std::exchange(lastPolledHashes_[view.language()], hash);
        if (view.language() != exercise_.language()) {
            if (!before.empty() && hash != before && now.problems.empty()) {
                cancelCheck();
                exercise_ = view;
                checked_.reset();
                result_.reset();
            }
        } else if (hash == before && (!checked_ || checked_->hash() != hash)) {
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
        JudgeOptions options{.stages = exercise_.rubric.stages(timed_),
                             .seed = freshSeed(),
                             .standby = std::move(standby)};
        timed_ = false;
        print(fmt::format("{}Watching exercises/{}/{}, whose README.md is the lab sheet.\n{}\n",
                          call_.style.redraws ? "\033[H\033[2J" : "\n", exercise_.unit,
                          exercise_.id, languageText()));
        check_ = std::async(std::launch::async, [this, run = currentRun(), files = *checked_,
                                                 options = std::move(options)] {
            Judgement judgement = judge(call_.kit, run, exercise_, files, options);
            Json details =
                run.traceWeight != 0 ? detailsOf(call_.kit, judgement, files, options) : Json();
            return Outcome{std::move(judgement.result), std::move(details)};
        });
    }

    void finishCheck() {
        Outcome outcome = check_.get();
        result_ = std::move(outcome.result);
        if (checked_) {
            saveProgress(course_, exercise_, [&](ExerciseProgress& progress) {
                recordResult(progress, exercise_, *checked_, *result_);
            });
            standby_ =
                std::async(std::launch::async, [this, run = currentRun(), files = *checked_] {
                    return std::make_shared<Standby>(call_.kit, run, exercise_, files);
                });
        }
        print(resultText(*result_, "", call_.style, Findings::First) +
              closingText(result_->verdict()) + writePage(std::move(outcome.details)) + keyHelp());
    }

    /// One page serves every exercise, so that a browser's tab follows. Returns what to print.
    std::string writePage(Json details) const {
        if (details.is_null()) {
            return "";
        }
        VerdictPage page = pageOf(exercise_, *result_, std::move(details),
                                  SourceOptions().replayCommand(call_, exercise_, *result_));
        page.stampFile = "watch-stamp.js";
        const std::string html = pageHtml(call_.kit, page);
        const fs::path file = fs::absolute(progressFolderOf(course_)) / "watch.html";
        try {
            writeFile(file, html);
            writeFile(file.parent_path() / page.stampFile, stampScript(html));
        } catch (const MachineError& error) {
            return "\n" + wrapped(std::string("There is no page: ") + error.what(), 2);
        }
        return "\n  Step through it in a browser. The page follows each save:\n  file://" +
               percentEncoded(file) + "\n";
    }

    std::string languageText() const {
        if (exercise_.languages.size() == 1) {
            return "";
        }
        return fmt::format(
            "Checking it in {}.{}\n", titleOf(exercise_.language()),
            watched_.size() > 1 ? " Save a file of the other language to turn to that one." : "");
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
        run.traceWeight = keepsPage_ ? pageTraceWeight : 0;
        return run;
    }

    void printWithKeys(const std::string& text) const { print("\n" + text + keyHelp()); }

    std::string keyHelp() const {
        return "\n" +
               call_.style.paint(Tone::Faint, "h hint   s step through   n next exercise   a all "
                                              "findings   t time it   r again   l list   q quit") +
               "\n";
    }

    const Invocation& call_;
    const Course& course_;
    std::optional<Language> language_; ///< From --language.
    std::vector<Exercise> watched_;    ///< The exercise in each language whose files are polled.
    Exercise exercise_; ///< The one of those that is checked. It changes only after cancelCheck().
    std::map<Language, std::string> lastPolledHashes_;
    std::optional<Submission> checked_;
    std::stop_source stop_;
    std::future<Outcome> check_;
    std::future<std::shared_ptr<Standby>> standby_;
    std::optional<Result> result_;
    bool timed_ = false;
    bool keepsPage_ = false;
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
    const Exercise& exercise = exerciseToWatch(course, options.id);
    Watcher(call, course, options.language ? inLanguage(exercise, *options.language) : exercise,
            options.language)
        .run();
    return exitPassed;
}

} // namespace

void addWatchCommand(CommandLine& line) {
    line.add("watch", "Check an exercise on every save", runWatch);
}

} // namespace gpulab
