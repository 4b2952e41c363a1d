// The `speed` stage's runs: warmed up, repeated on fresh inputs, and each one verified.
#pragma once

#include "judge/trial.h"

namespace gpulab {

struct Timing {
    std::optional<Measured> measured; ///< Absent if there are findings.
    std::vector<Finding> findings;
    KernelCases kernels;
};

Timing timeRuns(const Trial& trial, WorkerProcess& worker, std::uint64_t seed);

/// Three runs of one case after a warm-up, for a point of a curve.
Timing timeBriefly(const Trial& trial, WorkerProcess& worker, const Sizes& sizes, int variant = 0);

struct Reading {
    double seconds;
    bool byJudge; ///< The events were not believed.
};

/// The time that a run counts for. A scored run may not fall far below the judge's own clock,
/// since the events come from the student's process.
Reading readingOf(const protocol::Times& times, double wallSeconds, bool scored);

} // namespace gpulab
