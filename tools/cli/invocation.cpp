#include "cli/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace gpulab {
namespace {

bool isTerminal(int descriptor) {
    return isatty(descriptor) != 0 && environmentValue("TERM") != "dumb";
}

Style styleOf(int descriptor) {
    return {.color = isTerminal(descriptor) && environmentValue("NO_COLOR").empty(),
            .redraws = isTerminal(descriptor)};
}

void showProgress(const std::string& what) {
    if (isTerminal(STDERR_FILENO)) {
        const std::string line = what.empty() ? "" : oneLine(what) + "...";
        // Line wrapping is off while it is written, or a long line could not be erased.
        std::fputs(("\r\033[K\033[?7l" + line + "\033[?7h\r").c_str(), stderr);
    }
}

} // namespace

ExitStatus exitStatusOf(Verdict verdict) {
    if (verdict == Verdict::Passed) {
        return exitPassed;
    }
    return verdict == Verdict::Failed ? exitFault : exitIncomplete;
}

ExitStatus exitStatusOf(const std::vector<StatusRow>& rows, ExitStatus failure) {
    if (std::ranges::count(rows, CheckStatus::Failed, &StatusRow::status) > 0) {
        return failure;
    }
    if (std::ranges::count(rows, CheckStatus::NotRun, &StatusRow::status) > 0) {
        return exitIncomplete;
    }
    return exitPassed;
}

void print(const std::string& text) {
    clearProgressLine();
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

void printAside(const std::string& text) {
    clearProgressLine();
    std::fputs(text.c_str(), stderr);
}

Style styleAside() {
    return styleOf(STDERR_FILENO);
}

void warn(const std::string& text) {
    printAside("gpulab: " + printable(text) + "\n");
}

void clearProgressLine() {
    showProgress("");
}

Invocation::Invocation(const GlobalOptions& options)
    : GlobalOptions(options), kit(Kit::locate()), run{.progress = showProgress},
      style(styleOf(STDOUT_FILENO)) {
    if (device) {
        run.deviceSelector = *device;
    }
}

void Invocation::printMessage(const std::string& text) const {
    if (json) {
        printAside(text);
    } else {
        print(text);
    }
}

void Invocation::printResult(const Result& result) const {
    print(json ? resultJson(result) : resultText(result, "", style));
}

Course Invocation::courseOrShipped() const {
    if (!course.empty() || !findCourse("").empty()) {
        return loadCourse(course);
    }
    printMessage("There is no course here, so this takes the one that comes with the kit.\n");
    return loadCourse(kit.shippedCourse());
}

fs::path Invocation::courseToAddTo() const {
    const fs::path root = findCourse(course);
    return root.empty() ? fs::weakly_canonical(fs::current_path() / course) : root;
}

void saveProgress(const Course& course, const Exercise& exercise,
                  const std::function<void(ExerciseProgress&)>& change) {
    try {
        updateProgress(course, exercise.id, change, warn);
    } catch (const std::runtime_error& error) {
        warn(std::string("progress is not saved: ") + error.what());
    }
}

std::vector<ShownHint> revealHint(const Course& course, const Exercise& exercise) {
    ExerciseProgress now{.hintsShown = exercise.hints.size()}; // If progress cannot be stored.
    saveProgress(course, exercise, [&](ExerciseProgress& progress) {
        revealNextHint(exercise, progress);
        now = progress;
    });
    return shownHints(exercise, now);
}

} // namespace gpulab
