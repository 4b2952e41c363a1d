// Accesses that a buffer's flags forbid, or that touch a part which the host has mapped.
#pragma once

#include "engine/runtime/observer.h"

namespace gpulab::engine {

class BufferRules final : public Observer {
public:
    bool watches(const Region& region) const override;
    void access(const Access& access) override;

    std::vector<Finding> findings;
};

} // namespace gpulab::engine
