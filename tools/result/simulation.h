// What the engine saw of the kernels during one case.
#pragma once

#include "result/finding.h"
#include "result/prediction.h"
#include "result/trace.h"

namespace gpulab {

struct Simulation {
    std::vector<Finding> findings; ///< One for each cause.
    std::vector<Finding> warnings;
    Profile profile; ///< Of the code as it is written, and of the groups that ran.
    std::vector<GroupTrace> traces;

    // By the model, from sampled groups of the optimised code.
    Profile sampledProfile;         ///< Scaled up to all groups.
    Prediction prediction;          ///< Of the kernels and the transfers.
    std::string whyNotAllPredicted; ///< Empty if every launch is in those two.

    std::uint64_t steps = 0;
    std::uint64_t launches = 0;
    std::optional<SourceLocation> stoppedAt; ///< The loop in which the step limit was reached.
    std::string failure;                     ///< Why the engine could not run a kernel.
    /// Whether some work-items were left out, by sampling, a limit or a wait that cannot end.
    /// Outputs and counts are then incomplete.
    bool incomplete = false;
    std::uint64_t mostGroups = 0; ///< Of one launch.
    /// A larger case would show more: a loop over tiles made one pass.
    bool barrierLoopRanOnce = false;

    void fields(auto& visit) {
        visit(findings, warnings, profile, traces, sampledProfile, prediction, whyNotAllPredicted,
              steps, launches, stoppedAt, failure, incomplete, mostGroups, barrierLoopRanOnce);
    }
};

} // namespace gpulab
