// Accesses outside their array. Those of one kernel make one finding: as a rule one guard is
// missing.
#pragma once

#include "simulator/launch.h"

#include <set>

namespace gpulab::simulator {

class Bounds {
public:
    /// Returns whether the access is valid.
    bool check(const Launch& launch, const Item& item, const Site& site, const Access& access);

    std::vector<Finding> findings() const;
    bool any() const { return !kernels_.empty(); }

private:
    struct Entry {
        std::string kernel;
        Finding finding;
        std::set<unsigned> lines;
        bool hasWrite = false;
    };
    std::vector<Entry> kernels_;
};

} // namespace gpulab::simulator
