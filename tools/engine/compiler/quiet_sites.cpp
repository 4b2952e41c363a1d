#include "engine/compiler/quiet_sites.h"

namespace gpulab::engine {
namespace {

using Edges = std::vector<std::vector<std::uint32_t>>;

void spreadAlong(const Edges& edges, std::vector<bool>& reached) {
    std::vector<std::uint32_t> open;
    for (std::uint32_t block = 0; block < reached.size(); ++block) {
        if (reached[block]) {
            open.push_back(block);
        }
    }
    while (!open.empty()) {
        const std::uint32_t block = open.back();
        open.pop_back();
        for (const std::uint32_t next : edges[block]) {
            if (!reached[next]) {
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
        if (site.operation == Operation::AsyncCopy) { // It may be under way across barriers.
            return;
        }
        if (site.mayBeLocal && site.writes) {
            meetsStore[site.block] = true;
        }
        if (site.mayBeLocal && !isAtomic(site)) {
            meetsPlainAccess[site.block] = true;
        }
    }
    Edges forward(kernel.blocks.size());
    Edges backward(kernel.blocks.size());
    for (const Block& block : kernel.blocks) {
        if (!block.ordersLocalMemory) {
            forward[block.id] = block.successors;
            for (const std::uint32_t next : block.successors) {
                backward[next].push_back(block.id);
            }
        }
    }
    // Back to the barriers that such an access can follow, and on to all else that can follow them.
    for (std::vector<bool>* meets : {&meetsStore, &meetsPlainAccess}) {
        spreadAlong(backward, *meets);
        spreadAlong(forward, *meets);
    }
    for (Site& site : kernel.sites) {
        site.isQuiet =
            site.mayBeLocal && !(isAtomic(site) ? meetsPlainAccess : meetsStore)[site.block];
    }
}

} // namespace gpulab::engine
