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

std::optional<double> countedIntensity(const std::optional<Profile>& profile) {
    if (!profile || profile->operations <= 0) {
        return std::nullopt;
    }
    const Traffic traffic = profile->total().global;
    const auto bytes = static_cast<double>(traffic.bytesLoaded + traffic.bytesStored);
    return bytes > 0 ? std::optional(profile->operations / bytes) : std::nullopt;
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

} // namespace

Judgement judge(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission, const JudgeOptions& options) {
    const Rubric& rubric = exercise.rubric;
    const Evidence evidence = gatherEvidence(kit, run, exercise, submission, options);

    Result result{.exercise = exercise.id,
                  .language = exercise.language(),
                  .seed = options.seed,
                  .device = evidence.device.name,
                  .maxScore = rubric.maxScore(),
                  .measured = evidence.timing ? evidence.timing->measured : std::nullopt,
                  .countedIntensity = countedIntensity(evidence.analysis.profile),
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
    return {result, evidence.analysis.profile, evidence.device.driver};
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
