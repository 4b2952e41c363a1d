// What one run of one case shows.
#pragma once

#include "backends/worker_process.h"
#include "compare/compare.h"

namespace gpulab {

struct Assessment {
    std::vector<Finding> findings; ///< Empty if the run was right.
    std::vector<Finding> warnings; ///< Failed calls that the host code recovered from.
    std::string pattern;           ///< The shape of a wrong result, if it has one.

    bool has(FindingKind kind) const;
};

Assessment assess(const Build& build, const Limits& limits, const Instance& instance,
                  const Run& run, Coverage coverage = Coverage::Whole);

/// A fault as findings, with the line of host.cpp or of the kernel.
std::vector<Finding> findingsOf(const Build& build, const protocol::Fault& fault);

} // namespace gpulab
