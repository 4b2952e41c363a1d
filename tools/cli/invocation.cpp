#include "cli/commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace gpulab {
namespace {

bool isTerminal(int descriptor) {
    return isatty(descriptor) != 0 && environmentValue("TERM") != "dumb";
}

void showProgress(const std::string& what) {
    if (isTerminal(STDERR_FILENO)) {
        // Wrapping is off meanwhile, or a long line could not be erased.
        std::fputs(("\r\033[K\033[?7l" + (what.empty() ? "" : oneLine(what) + "...") + "\033[?7h\r")
                       .c_str(),
                   stderr);
    }
}

} // namespace

std::vector<std::string> Options::gradingFlags() const {
    std::vector<std::string> flags;
    if (!protection.empty()) {
        flags.push_back("--protection=" + protection);
    }
    if (!visibility.empty()) {
        flags.push_back("--visibility=" + visibility);
    }
    if (untimed) {
        flags.push_back("--untimed");
    }
    if (keepGoing) {
        flags.push_back("--keep-going");
    }
    return flags;
}

void Invocation::print(const std::string& text) {
    showProgress("");
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

void Invocation::tell(const std::string& text) const {
    print(options.json ? "" : text);
    std::fputs(options.json ? text.c_str() : "", stderr);
}

void Invocation::warn(const std::string& text) {
    showProgress("");
    std::fputs(("gpulab: " + printable(text) + "\n").c_str(), stderr);
}

void Invocation::remember(const Course& course, const Exercise& exercise,
                          const std::function<void(ExerciseProgress&)>& change) {
    try {
        updateProgress(course, exercise.id, change, warn);
    } catch (const std::runtime_error& error) {
        warn(std::string("progress is not saved: ") + error.what());
    }
}

Course Invocation::courseOrShipped() const {
    if (!options.course.empty() || !findCourse("").empty()) {
        return loadCourse(options.course);
    }
    tell("There is no course here, so this takes the one that comes with the kit.\n");
    return loadCourse(kit.shippedCourse());
}

Submission Invocation::submissionFor(const Exercise& exercise) const {
    if (options.solution) {
        return readSolution(exercise);
    }
    return readSubmission(exercise,
                          options.from.empty() ? exercise.folder : fs::path(options.from));
}

std::string Invocation::replayOf(const Result& result) const {
    std::string command =
        "gpulab check " + result.exercise + (options.solution ? " --solution" : "");
    for (const auto& [flag, value] : {std::pair{"--from", options.from},
                                      {"--course", options.course},
                                      {"--device", options.device.value_or("")}}) {
        command += value.empty() ? "" : fmt::format(" {} {}", flag, shellWord(value));
    }
    return fmt::format("{} --seed {}", command, result.seed.value_or(0));
}

Invocation makeInvocation(Options options) {
    RunOptions run{.progress = showProgress};
    run.deviceSelector = options.device.value_or(run.deviceSelector);
    return {std::move(options),
            Kit::locate(),
            std::move(run),
            {.color = isTerminal(STDOUT_FILENO) && environmentValue("NO_COLOR").empty(),
             .redraws = isTerminal(STDOUT_FILENO)}};
}

int exitStatusOf(Verdict verdict) {
    if (verdict == Verdict::Passed) {
        return exitPassed;
    }
    return verdict == Verdict::Failed ? exitFault : exitIncomplete;
}

int exitStatusOf(const std::vector<StatusRow>& rows, ExitStatus failure) {
    if (std::ranges::count(rows, CheckStatus::Failed, &StatusRow::status) > 0) {
        return failure;
    }
    return std::ranges::count(rows, CheckStatus::NotRun, &StatusRow::status) > 0 ? exitIncomplete
                                                                                 : exitPassed;
}

} // namespace gpulab
