#include "judge/judge.h"

#include <gpulab/base/text.h>

#include "judge/evidence.h"
#include "judge/marks.h"
#include "judge/stages.h"
#include "result/vocabulary.h"

#include <random>

namespace gpulab {
namespace {

constexpr std::size_t keptOutputBytes = 8192;

/// Of the kernels that the device has run, which may not be those that the host picks for a GPU.
std::optional<double> countedIntensity(const Evidence& evidence,
                                       const std::optional<Profile>& profile) {
    const KernelCases onDevice = evidence.deviceKernels();
    const auto ranOnDevice = [&](const KernelId& kernel) { return onDevice.contains(kernel); };
    if (!profile || profile->operations <= 0 ||
        (evidence.timing && !std::ranges::all_of(evidence.analysis.kernels, ranOnDevice))) {
        return std::nullopt;
    }
    const Traffic traffic = profile->total().global;
    const auto bytes = static_cast<double>(traffic.bytesLoaded + traffic.bytesStored);
    return bytes > 0 ? std::optional(profile->operations / bytes) : std::nullopt;
}

/// The speed of an answer that is wrong, or that the kernels do not make, is of no interest.
void addPrediction(const Evidence& evidence, Result& result) {
    const Check* correctness = result.find(Stage::Correctness);
    if ((correctness != nullptr && correctness->status == CheckStatus::Failed) ||
        result.has(FindingKind::HostComputed)) {
        return;
    }
    const FullSize& fullSize = evidence.analysis.fullSize;
    if (const auto found = fullSize.predictions.find(evidence.shownGpu);
        found != fullSize.predictions.end()) {
        result.predicted = found->second;
    } else {
        result.whyNotPredicted = inWordsOf(result.language, fullSize.whyNone);
    }
}

/// Puts the findings into the student's words, and quotes their lines.
void addressToStudent(const Submission& submission, std::vector<Finding>& findings) {
    reword(submission.language(), findings);
    for (Finding& finding : findings) {
        for (SourceLocation& place : finding.places) {
            place.file = inWordsOf(submission.language(), place.file);
            place.source = submission.line(place.file, place.line);
        }
    }
}

/// The cause of a wrong answer comes first, and the private cases have no part in it.
std::optional<GroupTrace> traceFor(const Result& result, const Analysis& analysis) {
    std::vector<Finding> findings;
    for (const Stage stage : {Stage::Safety, Stage::Technique}) {
        if (const Check* check = result.find(stage)) {
            std::ranges::copy(check->findings, std::back_inserter(findings));
        }
    }
    return chooseTrace(analysis.traces, findings);
}

} // namespace

Judgement judge(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission, const JudgeOptions& options) {
    const Rubric& rubric = exercise.rubric;
    const Evidence evidence = gatherEvidence(kit, run, exercise, submission, options);
    const std::optional<Profile> profile = evidence.analysis.countedProfile();

    Result result{.exercise = exercise.id,
                  .language = exercise.language(),
                  .seed = options.seed,
                  .device = evidence.device.name,
                  .maxScore = rubric.maxScore(),
                  .measured = evidence.timing ? evidence.timing->measured : std::nullopt,
                  .countedIntensity = countedIntensity(evidence, profile),
                  .output = firstBytes(evidence.publicCases.output, keptOutputBytes),
                  .outputCase = evidence.publicCases.outputCase,
                  .review = reasonsForReview(evidence, rubric)};
    for (const Stage stage : evidence.stages) {
        result.checks.push_back(decideStage(stage, evidence, rubric));
    }
    if (evidence.privateRun) {
        result.checks.push_back(decidePrivateCases(*evidence.privateRun));
    }
    for (Check& check : result.checks) {
        addressToStudent(submission, check.findings);
        addressToStudent(submission, check.warnings);
        check.reason = inWordsOf(submission.language(), check.reason);
    }

    giveMarks(rubric, result);
    addPrediction(evidence, result);
    return {result, profile, evidence.device.driver, evidence.analysis.fullSize.traced,
            traceFor(result, evidence.analysis)};
}

Result unjudged(const Exercise& exercise) {
    Result result{.exercise = exercise.id,
                  .language = exercise.language(),
                  .maxScore = exercise.rubric.maxScore()};
    for (const auto& [stage, points] : exercise.rubric.points) {
        result.checks.push_back(
            {.stage = stage, .status = CheckStatus::NotRun, .maxScore = points});
    }
    return result;
}

std::uint64_t freshSeed() {
    return std::random_device()();
}

} // namespace gpulab
