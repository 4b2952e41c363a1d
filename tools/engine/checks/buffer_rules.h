// Accesses that a buffer's flags forbid, or that touch a part which the host has mapped.
#pragma once

#include "engine/runtime/observer.h"

namespace gpulab::engine {

class BufferRules final : public Observer {
public:
    bool watchesAccesses() const override;
    void accesses(std::span<const Access> all) override;

    std::vector<Finding> findings;

private:
    void check(const Access& access);
};

} // namespace gpulab::engine
