// What the programs' host code has done during one case.
#pragma once

#include "protocol/engine_control.h"

namespace gpulab::engine {

struct CaseRecord {
    protocol::control::CaseOptions options;
    protocol::control::CaseReport report;
    HostCounts counts;
    std::uint64_t commands = 0;
    bool ended = false;  ///< Its report has gone, so nobody would hear what a kernel does.
    std::string failure; ///< Of the engine itself.
};

/// Adds `fault` to a list of a report, unless that is full or has one from the same call.
inline void addFault(std::vector<protocol::Fault>& list, protocol::Fault fault) {
    constexpr std::size_t limit = 4;
    for (const protocol::Fault& known : list) {
        if (known.stack == fault.stack && known.finding.kind == fault.finding.kind) {
            return;
        }
    }
    if (list.size() < limit) {
        list.push_back(std::move(fault));
    }
}

} // namespace gpulab::engine
