// What OpenCL does not define, or does not promise to end, and no other check covers.
#pragma once

#include "engine/runtime/observer.h"

#include <set>

namespace gpulab::engine {

/// Each kind is reported once.
class Hazards final : public Observer {
public:
    void beginLaunch() override;
    void incident(Incident what, const Item& item, const Site& site, std::int64_t value) override;

    std::vector<Finding> findings, warnings;

private:
    std::set<Incident> reported_;
    std::set<std::string> kernels_;
};

} // namespace gpulab::engine
