// The addresses of a CUDA program's allocations. They lie far apart and are not given out twice for
// a long while, so that a stray or a stale pointer does not reach another one.
#pragma once

#include "engine/runtime/launch.h"
#include "result/cuda_module.h"

#include <deque>
#include <map>

namespace gpulab::engine {

struct Allocation {
    std::uint64_t address = 0;
    Argument memory;  ///< Its buffer is null once it has been freed.
    std::string name; ///< Of a variable.
    std::uint32_t elementBytes = 0;
    bool isConstant = false;
};

class Heap {
public:
    /// Chooses the address if it is 0, and returns it. @throws std::bad_alloc if none is left.
    std::uint64_t add(Allocation allocation);
    void free(std::uint64_t address);

    /// The allocation that `address` lies in or, among the device's addresses, is nearest to.
    const Allocation* near(std::uint64_t address) const;

private:
    std::uint64_t chooseAddress(std::uint64_t bytes);

    std::map<std::uint64_t, Allocation> allocations_;
    std::deque<std::uint64_t> freed_; ///< The last few, which are still in the map.
    std::uint64_t next_ = firstHeapAddress;
    std::uint64_t count_ = 0;
};

} // namespace gpulab::engine
