// From what a launch asks of a GPU to the time that it takes. docs/prediction.md explains it.
#pragma once

#include "result/prediction.h"

namespace gpulab {

/// The only two numbers of the model that are fitted to timings, and not facts of some GPU.
struct Fit {
    /// Two resources that take `a` and `b` alone take the p-norm of those together.
    double overlapPower = 2.5;
    /// A store of part of a sector takes as long in L2 as so many atomic updates of one.
    double partialStoreCost = 1.5;
};

/// The cycles for which `usage` keeps the busiest unit of one multiprocessor at work.
double busyCycles(const Usage& usage, const Gpu& gpu);

/// A barrier's latency in a group of so many warps.
double barrierCycles(std::uint64_t warps);

struct LaunchTime {
    double seconds = 0;
    ResourceTimes alone;
};

LaunchTime timeOfLaunch(const Demand& demand, const Gpu& gpu, const Fit& fit = {});

/// The seconds of the launch that are put down to `part` of its usage. Each resource stands for as
/// much of the time as it has of the p-norm, and each part for what it uses of that resource.
double secondsOfPart(const Usage& part, const Demand& demand, const LaunchTime& time);

/// Adds what the host's transfers, copies and waits cost to the time of its kernels.
void addHostTime(const HostCounts& host, const Gpu& gpu, Prediction& prediction);

} // namespace gpulab
