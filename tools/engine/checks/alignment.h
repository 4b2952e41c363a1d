// Accesses through a pointer that is less aligned than its type.
#pragma once

#include "engine/runtime/observer.h"

namespace gpulab::engine {

class Alignment final : public Observer {
public:
    void misalignedAccess(const Access& access) override;

    std::vector<Finding> findings;
    std::vector<Finding> warnings; ///< The offset is right, but the array's start may not be.
};

} // namespace gpulab::engine
