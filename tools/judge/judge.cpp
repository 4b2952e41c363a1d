#include "judge/judge.h"

#include "judge/diagnostics.h"
#include "judge/hearing.h"
#include "judge/marks.h"
#include "judge/watched_ranks.h"
#include "result/units.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

#include <future>
#include <random>

namespace gpulab {
namespace {

std::vector<Finding> hostBuildFindings(const Build& build) {
    const detail::Outcome& outcome = build.compiled().outcome;
    if (outcome.ending == detail::Ending::Signaled ||
        outcome.output.find("Killed signal terminated program") != std::string::npos) {
        throw detail::MachineError("the compiler was killed, most likely because the machine ran "
                                   "out of memory. Free some, and check again.");
    }
    if (outcome.ending != detail::Ending::Exited &&
        outcome.ending != detail::Ending::TooMuchOutput) {
        return {{.kind = Kind::ResourceLimit,
                 .message = "compiling host.cpp takes too much time or memory",
                 .places = {{"host.cpp", 0}},
                 .advice =
                     "Look for a huge array with an initialiser, or a template that never ends."}};
    }
    return compileFindings(outcome.output, "host.cpp", build.submission());
}

void warnOfStrayCharacters(const Submission& submission, Check& build) {
    if (!build.findings.empty()) {
        return;
    }
    for (const auto& [name, text] : submission.files) {
        const std::vector<Finding> strays = strayCharacters(name, text);
        build.warnings.insert(build.warnings.end(), strays.begin(), strays.end());
    }
}

void buildAndRun(const Kit& kit, const Exercise& exercise, const Submission& submission,
                 const JudgeOptions& options, Judgement& judgement) {
    Check& check = judgement.result.checks.front();
    for (const std::string& problem : submission.problems) {
        check.findings.push_back({.kind = Kind::CompileError,
                                  .message = problem,
                                  .advice = fmt::format("This exercise's files are {}.",
                                                        fmt::join(exercise.files, " and "))});
    }
    if (!check.findings.empty()) {
        return;
    }
    kit.progress("compiling");
    const std::shared_future<Problem> loading =
        std::async(std::launch::async, loadProblem, std::cref(kit), std::cref(exercise));
    std::future<Simulated> watching;
    if (exercise.kind == ExerciseKind::Mpi &&
        (judgement.result.find(Stage::Safety) != nullptr ||
         judgement.result.find(Stage::Technique) != nullptr)) {
        watching = std::async(std::launch::async, [&, loading] {
            return watchRanks(kit, exercise, loading.get(), submission);
        });
    }
    const Build build(kit, exercise, submission);
    const Problem& problem = loading.get();
    if (build.compiled().product.empty()) {
        check.findings = hostBuildFindings(build);
        return;
    }
    Kit where = kit;
    if (exercise.onHost()) { // So that the roof is the host's.
        where.deviceSelector = "cpu";
    }
    const Trial trial{where, exercise, problem, build};
    holdHearing(trial, options, judgement, std::move(watching));
    // Not `check`: the hearing may have added a check, and so moved them all.
    warnOfStrayCharacters(submission, judgement.result.checks.front());
}

} // namespace

Result unjudged(const Exercise& exercise, const std::set<Stage>& stages) {
    Result result{.exercise = exercise.id, .maxScore = exercise.rubric.maxScore()};
    for (const auto& [stage, points] : exercise.rubric.points) {
        if (stage == Stage::Build || stages.empty() || stages.contains(stage)) {
            result.checks.push_back(
                {.stage = stage, .status = CheckStatus::NotRun, .maxScore = points});
        }
    }
    return result;
}

Judgement judge(const Kit& kit, const Exercise& exercise, const Submission& submission,
                const JudgeOptions& options) {
    Judgement judgement{unjudged(exercise, options.stages)};
    Result& result = judgement.result;
    result.seed = options.seed;
    try {
        buildAndRun(kit, exercise, submission, options, judgement);
    } catch (const detail::MachineError& error) {
        for (Check& check : result.checks) {
            check.reason = check.status == CheckStatus::NotRun ? error.what() : check.reason;
        }
    }
    for (Check& check : result.checks) {
        for (std::vector<Finding>* list : {&check.findings, &check.warnings}) {
            for (Finding& finding : *list) {
                for (Place& place : finding.places) {
                    place.source = submission.line(place.file, place.line);
                }
            }
        }
    }
    giveMarks(exercise.rubric, result);
    return judgement;
}

std::uint64_t freshSeed() {
    return std::random_device()();
}

} // namespace gpulab
