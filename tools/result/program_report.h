// What `gpulab run` found in a program that belongs to no exercise.
#pragma once

#include "result/program.h"
#include "result/result.h"
#include "result/trace.h"

#include <map>

namespace gpulab {

struct ProgramLaunch {
    std::string kernel;
    Grid grid;
    std::uint64_t groupsRun = 0;
    std::optional<LaunchPrediction> predicted;
};

struct ProgramReport {
    /// As a shell gives it: 128 plus the number of a signal. Absent if the program did not compile.
    std::optional<int> programStatus;
    std::vector<Finding> findings;
    std::vector<Finding> warnings;
    std::vector<std::string> gaps;  ///< Why some of the program's work was not checked.
    std::vector<std::string> notes; ///< What else the reader should know.
    bool sampled = false;           ///< Whether groups were left out on request.
    std::vector<ProgramLaunch> launches;
    Profile profile;
    Prediction prediction; ///< Of the launches that have one, and of the transfers.
    std::map<std::string, std::string> sources; ///< The files that the profile names.
    std::optional<GroupTrace> trace;

    Verdict verdict() const {
        if (!findings.empty()) {
            return Verdict::Failed;
        }
        return gaps.empty() ? Verdict::Passed : Verdict::Incomplete;
    }

    /// The verdict, as that of a check.
    CheckStatus status() const {
        if (!findings.empty()) {
            return CheckStatus::Failed;
        }
        return gaps.empty() ? CheckStatus::Passed : CheckStatus::NotRun;
    }
};

} // namespace gpulab
