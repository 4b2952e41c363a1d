// Reaches a verdict on one submission: gathers evidence, decides each stage, and gives marks.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/private_cases.h"
#include "course/submission.h"
#include "result/prediction.h"
#include "result/trace.h"

#include <set>

namespace gpulab {

class Standby;

struct JudgeOptions {
    std::set<Stage> stages; ///< Empty for all. `build` always runs.
    std::uint64_t seed = 0;
    /// The one to predict for, by default the rubric's. It changes no mark.
    std::optional<Gpu> gpu;
    bool countsOnGpu = false;    ///< Whether `technique` is counted on it too, which may.
    bool predictsTraced = false; ///< Whether the problem's traced cases are predicted too.
    PrivateCases privateCases;
    std::shared_ptr<Standby> standby; ///< May be null.
    std::optional<fs::path> roofs;    ///< Where measured roofs are kept; by default Kit::roofs().

    /// If set, it is called ahead of timed runs, with none of this judge's workers alive. It
    /// returns when no other judge is at work on the machine.
    std::function<void()> acquireExclusive;
};

struct Judgement {
    Result result;
    std::optional<Profile> profile; ///< If the technique stage got as far as counting.
    std::string driver;
    std::vector<Prediction> traced;
    std::optional<GroupTrace> trace; ///< If RunOptions::traceWeight asks for one.
};

/// A result in which no stage has been run.
Result unjudged(const Exercise& exercise);

/// What this machine cannot do is `not-run` in the result.
/// @throws UsageError for a bad course file or device selector.
Judgement judge(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission, const JudgeOptions& options);

/// A seed that nobody can foresee, short enough to type.
std::uint64_t freshSeed();

} // namespace gpulab
