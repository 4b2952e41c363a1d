// Barriers, warps' calls and asynchronous copies that not all work-items reach in the same way.
#pragma once

#include "engine/runtime/observer.h"

#include <map>

namespace gpulab::engine {

class Barriers final : public Observer {
public:
    void beginLaunch() override { repeated_.clear(); }
    void barrier(const Site& site, Fences fences) override;
    void incident(Incident what, const Item& item, const Site& site, std::int64_t value) override;
    void endLaunch() override;

    /// Whether some barrier in a loop has been reached in that loop's first iteration only.
    bool someLoopRanOnce() const;

    /// At most one. After that the group is out of step, and what follows is no new cause.
    std::vector<Finding> findings;

private:
    void report(const Item& one, const Item& other);
    void reportAbsentLane(const Item& item, const Site& site, std::int64_t value);

    std::map<std::uint32_t, bool> repeated_; ///< By this kernel's lines.
    std::map<std::pair<std::string, int>, bool> repeatedInCase_;
};

} // namespace gpulab::engine
