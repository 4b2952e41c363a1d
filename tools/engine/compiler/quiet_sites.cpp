#include "engine/compiler/quiet_sites.h"

namespace gpulab::engine {
namespace {

enum class Direction : std::uint8_t { Forward, Backward };

/// Follows control from the blocks that are reached, but not across a barrier on local memory.
void spread(const Kernel& kernel, Direction direction, std::vector<bool>& reached) {
    const bool forward = direction == Direction::Forward;
    std::vector<std::uint32_t> open;
    for (std::uint32_t block = 0; block < reached.size(); ++block) {
        if (reached[block]) {
            open.push_back(block);
        }
    }
    while (!open.empty()) {
        const Block& block = kernel.blocks[open.back()];
        open.pop_back();
        for (const std::uint32_t next : forward ? block.successors : block.predecessors) {
            const Block& earlier = forward ? block : kernel.blocks[next];
            if (!reached[next] && !earlier.ordersLocalMemory) {
                reached[next] = true;
                open.push_back(next);
            }
        }
    }
}

bool isAtomic(const Site& site) {
    return site.operation == Operation::Atomic || site.operation == Operation::AtomicStore;
}

} // namespace

void findQuietSites(Kernel& kernel) {
    std::vector<bool> meetsStore(kernel.blocks.size());
    std::vector<bool> meetsPlainAccess(kernel.blocks.size());
    for (const Site& site : kernel.sites) {
        // A copy may be under way across barriers. After a fence, any atomic may hand data over.
        if (site.operation == Operation::AsyncCopy || site.operation == Operation::Fence) {
            return;
        }
        if (site.mayBeLocal && site.writes) {
            meetsStore[site.block] = true;
        }
        if (site.mayBeLocal && !isAtomic(site)) {
            meetsPlainAccess[site.block] = true;
        }
    }
    // Back to the barriers that such an access can follow, and on to all else that can follow them.
    for (std::vector<bool>* meets : {&meetsStore, &meetsPlainAccess}) {
        spread(kernel, Direction::Backward, *meets);
        spread(kernel, Direction::Forward, *meets);
    }
    for (Site& site : kernel.sites) {
        site.isQuiet =
            site.mayBeLocal && !(isAtomic(site) ? meetsPlainAccess : meetsStore)[site.block];
    }
}

} // namespace gpulab::engine
