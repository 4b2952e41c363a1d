#include "engine/compiler/segments.h"

#include <algorithm>

namespace gpulab::engine {

void findSegments(Kernel& kernel) {
    // A warp's trace makes room for all of a segment's accesses, even those that no lane comes to.
    constexpr std::size_t mostAccessesToJoin = 4;

    std::vector<std::vector<Site*>> accesses(kernel.blocks.size());
    for (Site& site : kernel.sites) {
        if (site.isCounted) {
            accesses[site.block].push_back(&site);
        }
    }
    for (Block& block : kernel.blocks) {
        const std::vector<std::uint32_t>& sources = block.predecessors;
        const std::vector<Site*>& own = accesses[block.id];
        block.segment = sources.empty() ? none : kernel.blocks[sources[0]].segment;
        const auto leadsOn = [&](std::uint32_t id) {
            const Block& source = kernel.blocks[id];
            return id < block.id && source.segment == block.segment && source.loop == block.loop &&
                   !source.endsWithMeeting;
        };
        const auto hasRoom = [&](const Segment& segment) {
            return segment.blocks.size() < 64 &&
                   (own.empty() || segment.accesses.size() + own.size() <= mostAccessesToJoin);
        };
        if (sources.empty() || block.givesWay || !std::ranges::all_of(sources, leadsOn) ||
            !hasRoom(kernel.segments[block.segment])) {
            block.segment = static_cast<std::uint32_t>(kernel.segments.size());
            kernel.segments.emplace_back();
        }
        Segment& segment = kernel.segments[block.segment];
        block.bit = 1ULL << segment.blocks.size();
        segment.blocks.push_back(&block);
        segment.withFloatOperations |= block.floatOperations > 0 ? block.bit : 0;
        for (Site* site : own) {
            site->slot = static_cast<std::uint32_t>(segment.accesses.size());
            segment.accesses.push_back(site);
        }
    }
}

} // namespace gpulab::engine
