// What a worker is told of a case, ahead of its inputs.
#pragma once

#include "problem/instance.h"
#include "protocol/protocol.h"

namespace gpulab {

inline protocol::Load loadOf(const Instance& instance, const protocol::Options& options = {}) {
    protocol::Load load{.scalars = instance.scalars(), .options = options};
    for (const JobArray& array : instance.arrays()) {
        load.arrays.push_back(array.info);
    }
    return load;
}

} // namespace gpulab
