#include "engine/checks/warp_trace.h"

#include <bit>
#include <utility>

namespace gpulab::engine {

void WarpTrace::clear() {
    visits_.assign(1, {});
    requests_.clear();
    cursors_ = {};
    route_.start = none;
    route_.followers = 0;
    adders_ = 0;
    index_.clear();
    indexed_ = 1;
}

std::uint32_t& WarpTrace::slotOf(const Block* block, std::uint64_t path) {
    for (std::size_t at = mixHash(path, block->id);; ++at) {
        std::uint32_t& slot = index_[at & (index_.size() - 1)];
        if (slot == 0 || (visits_[slot].block == block && visits_[slot].path == path)) {
            return slot;
        }
    }
}

std::uint32_t WarpTrace::findOrAdd(std::uint64_t bit, const Block& block, std::uint64_t path) {
    if ((adders_ & ~bit) != 0) { // A lane cannot join a visit of its own.
        if (index_.size() < 2 * visits_.size()) {
            index_.assign(std::bit_ceil(4 * visits_.size()), 0);
            indexed_ = 1;
        }
        for (; indexed_ < visits_.size(); ++indexed_) {
            slotOf(visits_[indexed_].block, visits_[indexed_].path) =
                static_cast<std::uint32_t>(indexed_);
        }
        // A cycle made with goto may be no loop, and then its passes all look alike.
        if (const std::uint32_t found = slotOf(&block, path);
            found != 0 && (visits_[found].lanes & bit) == 0) {
            return found;
        }
    }
    adders_ |= bit;
    visits_.push_back({&block, path, 0, static_cast<std::uint32_t>(requests_.size()), 0, {}});
    requests_.resize(requests_.size() + block.accesses.size());
    if (addresses_.size() < requests_.size() * width_) {
        addresses_.resize(2 * requests_.size() * width_);
    }
    return static_cast<std::uint32_t>(visits_.size() - 1);
}

void WarpTrace::closeRoute() {
    if (const std::uint64_t followers = std::exchange(route_.followers, 0); followers != 0) {
        for (const std::uint32_t visit : route_.visits) {
            visits_[visit].lanes |= followers;
        }
    }
}

[[gnu::noinline]] void WarpTrace::followRoute(std::uint32_t lane, std::span<const BlockRun> turn) {
    closeRoute();
    const std::uint64_t bit = 1ULL << lane;
    std::uint32_t at = route_.start = cursors_[lane];
    route_.turn.assign(turn.begin(), turn.end());
    route_.visits.resize(turn.size());
    route_.firstRequests.resize(turn.size());
    std::uint64_t operations = 0;
    for (std::size_t i = 0; i < turn.size(); ++i) {
        const auto [block, path] = turn[i];
        const std::uint32_t from = std::exchange(at, visits_[at].next[block->arm]);
        if (const Visit& guess = visits_[at];
            guess.block != block || guess.path != path || (guess.lanes & bit) != 0) {
            at = findOrAdd(bit, *block, path);
            visits_[from].next[block->arm] = at;
            visits_[at].rank = std::max(visits_[at].rank, visits_[from].rank + 1);
        }
        visits_[at].lanes |= bit;
        route_.visits[i] = at;
        route_.firstRequests[i] = visits_[at].firstRequest;
        operations += block->floatOperations;
    }
    route_.end = at;
    route_.floatOperations = operations;
}

std::uint64_t WarpTrace::add(std::uint32_t lane, std::span<const BlockRun> turn,
                             std::span<const Touch> touches) {
    const auto same = [](const BlockRun& one, const BlockRun& other) {
        return one.block == other.block && one.path == other.path;
    };
    if (route_.start == cursors_[lane] && std::ranges::equal(turn, route_.turn, same)) {
        route_.followers |= 1ULL << lane;
    } else {
        followRoute(lane, turn);
    }
    cursors_[lane] = route_.end;
    for (const Touch& touch : touches) {
        const std::size_t request = route_.firstRequests[touch.run] + touch.slot;
        requests_[request].lanes |= 1ULL << lane;
        requests_[request].region = touch.region;
        addresses_[request * width_ + lane] = touch.address;
    }
    return route_.floatOperations;
}

std::span<const WarpTrace::Visit> WarpTrace::visits() {
    closeRoute();
    return std::span(visits_).subspan(1);
}

std::span<const WarpTrace::Visit* const> WarpTrace::visitsWithAccesses() {
    ordered_.clear();
    for (const Visit& visit : visits()) {
        if (!visit.block->accesses.empty()) {
            ordered_.push_back(&visit);
        }
    }
    if (!std::has_single_bit(adders_)) {
        std::ranges::sort(ordered_, {},
                          [](const Visit* visit) { return std::pair(visit->rank, visit); });
    }
    return ordered_;
}

} // namespace gpulab::engine
