// Follows what one group does to global memory, for the model of the caches.
#pragma once

#include "engine/checks/counters.h"
#include "gpu/caches.h"

namespace gpulab::engine {

/// The sectors of one request that lie in one cache line.
struct LineAccess {
    std::uint64_t line;    ///< Its address over cacheLineBytes.
    std::uint32_t sectors; ///< A bit for each.
};

/// A request as the caches see it.
struct RequestShape {
    std::array<LineAccess, 128> lines; ///< An access that is not aligned may touch two.
    std::uint32_t lineCount = 0;
    std::uint32_t sectors = 0, partialSectors = 0;

    RequestShape(const WarpRequest& request, std::uint32_t sectorBytes);
};

class GroupMemory {
public:
    explicit GroupMemory(std::uint32_t sectorBytes) : sectorBytes_(sectorBytes) {}

    /// `time` is as ReuseTimes has it. Returns the sectors that the group has not loaded before.
    std::uint32_t load(const RequestShape& shape, std::uint64_t time);
    void store(const RequestShape& shape);

    const ReuseTimes& reuse() const { return reuse_; }

    /// A region's number, and whether it is about stores.
    using Use = std::pair<std::uint32_t, bool>;

    /// The distinct bytes that this group touches, and `other` does not if it is given.
    std::map<Use, double> bytesBeyond(const GroupMemory* other) const;

private:
    struct Entry {
        std::uint64_t line = 0; ///< 0 for an empty one, since region 0 has no bytes.
        std::uint32_t firstLoad = 0, lastLoad = 0;
        std::uint16_t loaded = 0, stored = 0; ///< Bits for the sectors.
    };

    std::size_t placeOf(std::uint64_t line) const;
    Entry& entryFor(std::uint64_t line);

    std::uint32_t sectorBytes_;
    std::vector<Entry> table_ = std::vector<Entry>(256); ///< A hash table, at most half full.
    std::size_t used_ = 0;
    ReuseTimes reuse_;
};

} // namespace gpulab::engine
