// Runs a submission that has been built through the stages.
#pragma once

#include "judge/judge.h"
#include "judge/safety.h"

#include <future>

namespace gpulab {

/// Fills in the checks that `judgement` has. `watching` is valid if the ranks are being watched
/// meanwhile.
void holdHearing(const Trial& trial, const JudgeOptions& options, Judgement& judgement,
                 std::future<Simulated> watching);

} // namespace gpulab
