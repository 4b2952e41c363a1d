// What one multiprocessor of a modelled NVIDIA GPU has room for.
#pragma once

#include <algorithm>
#include <cstdint>

namespace gpulab {

struct Multiprocessor {
    std::uint32_t major = 0, minor = 0; ///< The compute capability.
    std::uint32_t maxWarps = 0, maxGroups = 0;
    std::uint32_t localBytes = 0;
    std::uint32_t reservedBytes = 0; ///< Of local memory, for each group.
    std::uint32_t unitBytes = 0;     ///< In which a group is given local memory.

    /// What a group can get if its kernel asks for more than usual.
    std::uint32_t mostBytesOfGroup() const { return localBytes - reservedBytes; }

    /// How many such groups run on it at once. Registers are taken not to run short.
    std::uint64_t groupsThatFit(std::uint64_t items, std::uint64_t bytes) const {
        const std::uint64_t warps = std::max<std::uint64_t>((items + 31) / 32, 1);
        const std::uint64_t units = (bytes + reservedBytes + unitBytes - 1) / unitBytes;
        return std::min<std::uint64_t>(
            {maxGroups, maxWarps / warps, units > 0 ? localBytes / unitBytes / units : maxGroups});
    }

    void fields(auto& visit) {
        visit(major, minor, maxWarps, maxGroups, localBytes, reservedBytes, unitBytes);
    }
};

} // namespace gpulab
