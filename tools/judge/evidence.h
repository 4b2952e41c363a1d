// Runs a submission, and records what happened. Nothing here gives a verdict.
#pragma once

#include "judge/cases.h"
#include "judge/judge.h"
#include "judge/timing.h"

namespace gpulab {

struct PrivateRun {
    Visibility visibility = Visibility::AfterPublished;
    CaseResults results;
    std::optional<std::string> machineError;
    bool failedCaseIsClean = false; ///< As in Evidence.
};

struct Evidence {
    std::set<Stage> stages; ///< Those that were asked for, and that the exercise has.
    DeviceFacts device;
    std::string shownGpu; ///< The id of the one whose prediction the result is to have.

    // With either of these, there is no other evidence.
    std::optional<std::string> machineError;
    std::vector<Finding> compileErrors;

    std::vector<Finding> strayCharacters;
    CaseResults publicCases; ///< Only the first of them, unless `correctness` was asked for.
    Analysis analysis;
    Assessment wrongCaseOnDevice;   ///< The analysis's wrong result, tried on the device.
    bool failedCaseIsClean = false; ///< The case of deviceFaults(), tried in the analysis.
    std::optional<Timing> timing;
    std::optional<PrivateRun> privateRun;

    bool wants(Stage stage) const { return stages.contains(stage); }

    /// Those of the public cases and of the timed runs.
    KernelCases deviceKernels() const;

    /// The first thing that went wrong on the device, apart from the private cases.
    Assessment deviceFaults() const;
};

/// @throws UsageError for a bad course file or device selector.
Evidence gatherEvidence(const Kit& kit, RunOptions run, const Exercise& exercise,
                        const Submission& submission, const JudgeOptions& options);

} // namespace gpulab
