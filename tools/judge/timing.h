// The `speed` stage's runs: warmed up, repeated on fresh inputs, and each one verified.
#pragma once

#include "judge/cases.h"

namespace gpulab {

struct Timing {
    std::optional<Measured> measured; ///< Absent if there are findings.
    std::vector<Finding> findings;
    CaseId failed; ///< That of the findings.
    KernelCases kernels;
    std::optional<std::string> machineError; ///< What kept the runs or the roof from being made.
};

Timing timeRuns(const JudgeContext& context, WorkerProcess& worker, std::uint64_t seed);

/// Three runs of one case after a warm-up, for a point of a curve.
Timing timeBriefly(const JudgeContext& context, WorkerProcess& worker, const Sizes& sizes,
                   int variant = 0);

struct Reading {
    double seconds;
    bool byJudge; ///< The events were not believed.
};

/// The time that a run counts for. A scored run may not fall far below the judge's own clock,
/// since the events come from the student's process.
Reading readingOf(const protocol::Times& times, double wallSeconds, bool scored);

} // namespace gpulab
