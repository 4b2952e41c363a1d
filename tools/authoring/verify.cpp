#include "authoring/verify.h"

#include "authoring/completeness.h"
#include "backends/backend.h"
#include "backends/build.h"
#include "course/hints.h"
#include "course/mistakes.h"
#include "result/units.h"

#include <gpulab/base/parallel.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace gpulab {
namespace {

/// A variant whose name starts with this gives the right answer without the exercise's lesson.
constexpr std::string_view plainPrefix = "plain: ";

/// Of the plain approach's predicted time. A smaller gain could be the model's error.
constexpr double mostShareOfPlainTime = 1 - modelErrorPercent / 100;

enum class Role : std::uint8_t { Solution, Plain, Other };

struct Task {
    std::string subject;
    Submission submission;
    std::set<Stage> stages;
    /// Says what is wrong, unless the result is as it must be.
    std::function<std::optional<std::string>(const Result&)> failure;
    Role role = Role::Other;
    Result result; ///< Once it has run.
};

std::string summary(const Result& result) {
    std::string text;
    for (const Check& check : result.checks) {
        for (const Finding& finding : check.findings) {
            text += fmt::format("\n{}: {}", nameOf(check.stage), nameOf(finding.kind));
            for (const SourceLocation& place : finding.places) {
                text += fmt::format(" {}:{}", place.file, place.line);
            }
            text += ": " + finding.message;
        }
    }
    return text.empty() ? " no finding" : text;
}

std::optional<std::string> mustPass(const Result& result) {
    if (result.verdict() == Verdict::Failed) {
        return "it must pass, but has" + summary(result);
    }
    return std::nullopt;
}

std::optional<std::string> mustEarnNothing(const Result& result) {
    if (result.find(Stage::Build)->status == CheckStatus::Failed) {
        return "it must build, but has" + summary(result);
    }
    if (result.passed(Stage::Correctness)) {
        return "it passes correctness, and so earns marks";
    }
    return std::nullopt;
}

std::optional<std::string> mustKeepLastHint(const Exercise& exercise, Result result) {
    ExerciseProgress progress;
    recordResult(progress, exercise, {}, result);
    revealNextHint(exercise, progress);
    if (exercise.hints.size() > 1 && progress.hintOrder[0] + 1 == exercise.hints.size()) {
        return "its findings bring the last hint first. Tie an earlier hint to one of them:" +
               summary(result);
    }
    return std::nullopt;
}

std::optional<std::string> mustFind(const Variant& variant, const Result& result) {
    // The private cases run only if the public ones have passed.
    const Check* secret = variant.stage == Stage::Correctness ? result.privateCheck() : nullptr;
    const Check& check = secret != nullptr ? *secret : *result.find(variant.stage);
    const bool found = std::ranges::any_of(check.findings, [&](const Finding& finding) {
        return finding.kind == variant.finding &&
               (!variant.place ||
                std::ranges::any_of(finding.places, [&](const SourceLocation& place) {
                    return place.file == variant.place->file && place.line == variant.place->line;
                }));
    });
    if (found || check.isPending()) {
        return std::nullopt;
    }
    return fmt::format(
        "{} must report {}{}, but there is{}", nameOf(variant.stage),
        nameOf(variant.finding.value_or(FindingKind::WrongResult)),
        variant.place ? fmt::format(" at {}:{}", variant.place->file, variant.place->line) : "",
        summary(result));
}

Verification perform(const Kit& kit, const RunOptions& run, const Exercise& exercise, Task& task,
                     std::uint64_t seed) {
    const Result& result = task.result =
        judge(kit, run, exercise, task.submission,
              {.stages = task.stages, .seed = seed, .privateCases = readPrivateCases(exercise)})
            .result;
    if (const auto failure = task.failure(result)) {
        return {exercise.id, task.subject, CheckStatus::Failed,
                fmt::format("with seed {}, {}", seed, *failure)};
    }
    for (const Check& check : result.checks) {
        if (check.isPending()) {
            return {exercise.id, task.subject, CheckStatus::NotRun, check.reason};
        }
    }
    return {exercise.id, task.subject};
}

bool wants(const VerifyOptions& options, VerifyPart part) {
    return options.parts.empty() || options.parts.contains(part);
}

std::string subjectIn(const Exercise& exercise, const std::string& subject) {
    return exercise.language() == Language::Cuda ? "CUDA " + subject : subject;
}

/// Why this machine cannot time the exercise, as for CUDA with no GPU.
std::optional<std::string> whyUntimed(const Kit& kit, const Exercise& exercise) {
    return exercise.rubric.scoresPrediction() ? std::nullopt
                                              : backendOf(exercise).skipReason(kit, Stage::Speed);
}

std::vector<Task> tasksOf(const Kit& kit, const Exercise& exercise,
                          const std::vector<Variant>& variants, const VerifyOptions& options) {
    const std::set untimed{Stage::Correctness, Stage::Safety, Stage::Technique};
    std::vector<Task> tasks;
    if (wants(options, VerifyPart::Starter)) {
        tasks.push_back({"starter",
                         readSubmission(exercise, exercise.folder),
                         {Stage::Correctness},
                         [exercise](const Result& result) {
                             const auto failure = mustEarnNothing(result);
                             return failure ? failure : mustKeepLastHint(exercise, result);
                         }});
    }
    if (wants(options, VerifyPart::Solution)) {
        tasks.push_back({"solution", readSolution(exercise),
                         options.timed && !whyUntimed(kit, exercise)
                             ? std::set<Stage>(allStages.begin(), allStages.end())
                             : untimed,
                         mustPass, Role::Solution});
    }
    for (const Variant& variant : variants) {
        const Role role = variant.name.starts_with(plainPrefix) ? Role::Plain : Role::Other;
        if (!variant.finding && wants(options, VerifyPart::Alternatives)) {
            tasks.push_back(
                {"alternative: " + variant.name, variant.submission, untimed, mustPass, role});
        } else if (variant.finding && wants(options, VerifyPart::Mistakes) &&
                   (options.timed || variant.stage != Stage::Speed)) {
            tasks.push_back({"mistake: " + variant.name, variant.submission,
                             variant.stage == Stage::Build ? std::set{Stage::Correctness}
                                                           : std::set{variant.stage},
                             [&variant](const Result& result) { return mustFind(variant, result); },
                             role});
        }
    }
    for (Task& task : tasks) {
        task.subject = subjectIn(exercise, task.subject);
    }
    return tasks;
}

void performAll(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                std::vector<Task>& tasks, const VerifyOptions& options,
                const std::function<void(const Verification&)>& report) {
    // Timed tasks come last, and have the device to themselves.
    const auto timed = std::ranges::stable_partition(
        tasks, [](const Task& t) { return !t.stages.contains(Stage::Speed); });
    std::mutex reporting;
    std::map<std::size_t, Verification> done;
    std::size_t reported = 0;
    parallelFor(tasks.size() - timed.size(), options.jobs, [&](std::size_t i) {
        const Verification verification = perform(kit, run, exercise, tasks[i], options.seed);
        const std::scoped_lock lock(reporting);
        done.emplace(i, verification);
        for (; done.contains(reported); ++reported) {
            report(done.at(reported));
        }
    });
    for (Task& task : timed) {
        report(perform(kit, run, exercise, task, options.seed));
    }
}

Verification compareWithPlain(const Exercise& exercise, const Result& solution,
                              const Result& plain) {
    const std::string subject = subjectIn(exercise, "the solution beats the plain approach");
    for (const Result* result : {&solution, &plain}) {
        if (result->predicted) {
            continue;
        }
        const Check* technique = result->find(Stage::Technique);
        if (technique != nullptr && technique->isPending()) {
            return {exercise.id, subject, CheckStatus::NotRun, technique->reason};
        }
        return {exercise.id, subject, CheckStatus::Failed,
                fmt::format("{} has no prediction: {}",
                            result == &plain ? "the plain approach" : "the solution",
                            result->whyNotPredicted.empty()
                                ? "that takes a right answer, a `technique` stage and a timed case"
                                : result->whyNotPredicted)};
    }
    const Prediction &fast = *solution.predicted, &slow = *plain.predicted;
    const bool beats =
        fast.caseName == slow.caseName && fast.seconds <= mostShareOfPlainTime * slow.seconds;
    return {
        exercise.id, subject, beats ? CheckStatus::Passed : CheckStatus::Failed,
        fmt::format("{} against {} on the {}{}", secondsText(fast.seconds),
                    secondsText(slow.seconds), fast.gpu,
                    beats ? ""
                          : fmt::format(", on the cases {} and {}. It must take at most {:g}% of "
                                        "the time, on the same case",
                                        fast.caseName, slow.caseName, 100 * mostShareOfPlainTime))};
}

void compareAllWithPlain(const Exercise& exercise, const std::vector<Task>& tasks,
                         const std::function<void(const Verification&)>& report) {
    const auto solution = std::ranges::find(tasks, Role::Solution, &Task::role);
    for (const Task& task : tasks) {
        if (task.role == Role::Plain && solution != tasks.end()) {
            report(compareWithPlain(exercise, solution->result, task.result));
        }
    }
}

} // namespace

std::string_view nameOf(VerifyPart part) {
    constexpr std::array names{"files", "starter", "solution", "mistakes", "alternatives"};
    return names.at(static_cast<std::size_t>(part));
}

void verify(const Kit& kit, const RunOptions& run, const Exercise& exercise,
            const VerifyOptions& options, const std::function<void(const Verification&)>& report) {
    const auto reportProblem = [&](const std::string& subject,
                                   const std::optional<std::string>& problem,
                                   const std::string& advice = "") {
        report({exercise.id, subject, problem ? CheckStatus::Failed : CheckStatus::Passed,
                problem.value_or(""), advice});
    };
    const std::vector<Exercise> views =
        options.language ? std::vector{exercise.in(*options.language)} : exercise.inEachLanguage();
    for (const Exercise& view : views) {
        const std::vector<Variant> variants = readVariants(view);
        if (wants(options, VerifyPart::Files)) {
            const MissingParts missing = missingParts(view, variants, options.strict);
            reportProblem(subjectIn(view, "files"), missing.faults, missing.advice.value_or(""));
            if (&view == &views.front()) { // The languages share the problem.
                reportProblem("zeros, doing nothing and copying fail",
                              acceptedShortcut(loadProblem(kit, view), options.seed));
            }
        }
        std::vector<Task> tasks = tasksOf(kit, view, variants, options);
        performAll(kit, run, view, tasks, options, report);
        compareAllWithPlain(view, tasks, report);
        if (wants(options, VerifyPart::Solution) && options.timed &&
            view.rubric.scores(Stage::Speed)) {
            if (const auto reason = whyUntimed(kit, view)) {
                report(
                    {view.id, subjectIn(view, "solution's speed"), CheckStatus::NotRun, *reason});
            }
        }
    }
}

} // namespace gpulab
