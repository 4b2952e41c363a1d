// Reaches a verdict on one submission.
#pragma once

#include "course/private_cases.h"
#include "course/submission.h"
#include "judge/kit.h"

#include <set>

namespace gpulab {

class Standby;

struct JudgeOptions {
    std::set<Stage> stages; ///< Empty for all. `build` always runs.
    std::uint64_t seed = 0;
    std::string gpuModel; ///< Empty for the rubric's.
    PrivateCases privateCases;
    std::shared_ptr<Standby> standby; ///< May be null.
};

struct Judgement {
    Result result;
    std::optional<Profile> profile; ///< If the technique stage got as far as counting.
    std::string driver;
};

/// A result in which none of `stages`, by default all, has been run.
Result unjudged(const Exercise& exercise, const std::set<Stage>& stages = {});

/// What this machine cannot do is `not-run` in the result.
/// @throws UsageError for a bad course file or device selector.
Judgement judge(const Kit& kit, const Exercise& exercise, const Submission& submission,
                const JudgeOptions& options);

/// A seed that nobody can foresee, short enough to type.
std::uint64_t freshSeed();

} // namespace gpulab
