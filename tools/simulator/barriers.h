// Barriers that not all of a group's work-items reach in the same way.
#pragma once

#include "simulator/launch.h"

namespace gpulab::simulator {

class Barriers {
public:
    void beginGroup(const Launch& launch, std::uint32_t firstItem);
    void arrive(const Item& item, const Site& site);
    void noteBranch(const Item& item, const Site& site) {
        arrivals_[item.local].lastBranch = &site;
    }

    /// The group goes on. Returns the barrier that it was waiting at.
    const Site* release(const Launch& launch);

    const std::vector<Finding>& findings() const { return findings_; }

    /// Whether some barrier in a loop has been reached in that loop's first iteration only.
    bool someLoopRanOnce() const;

private:
    struct Arrival {
        const Site* barrier = nullptr;
        const Site* call = nullptr;
        const Site* lastBranch = nullptr;
        std::uint64_t path = 0;
    };

    void report(const Launch& launch, const Arrival& one, const Arrival& other);

    std::vector<Arrival> arrivals_;
    std::uint32_t firstItem_ = 0;
    std::map<unsigned, bool> repeatedByLine_;
    std::vector<Finding> findings_;
};

} // namespace gpulab::simulator
