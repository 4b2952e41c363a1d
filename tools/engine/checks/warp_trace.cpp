#include "engine/checks/warp_trace.h"

#include <bit>
#include <utility>

namespace gpulab::engine {

void WarpTrace::clear() {
    lastVisits_ = visits_.size();
    visits_.assign(1, {.all = {~0ULL}});
    requests_.clear();
    cursors_ = {};
    route_.start = none;
    route_.followers = 0;
    adders_ = 0;
    index_.clear();
    indexed_ = 1;
}

[[gnu::always_inline]] inline std::uint32_t& WarpTrace::slotOf(std::uint64_t key) {
    for (std::size_t at = key * 0x9E3779B97F4A7C15 >> 40;; ++at) {
        std::uint32_t& slot = index_[at & (index_.size() - 1)];
        if (slot == 0 || visits_[slot].all.key == key) {
            return slot;
        }
    }
}

std::uint32_t WarpTrace::findOrAdd(const Kernel& kernel, std::uint64_t bit, Leg leg) {
    const auto number = static_cast<std::uint32_t>(visits_.size());
    if ((adders_ & ~bit) != 0) { // A lane cannot join a visit of its own.
        if (index_.size() < 2 * visits_.size()) {
            index_.assign(std::bit_ceil(4 * std::max(visits_.size(), lastVisits_)), 0);
            indexed_ = 1;
        }
        for (; indexed_ < number; ++indexed_) {
            slotOf(visits_[indexed_].all.key) = static_cast<std::uint32_t>(indexed_);
        }
        // A cycle made with goto may be no loop, and then its passes all look alike.
        std::uint32_t& slot = slotOf(leg.key);
        if (slot != 0 && (visits_[slot].lanes & bit) == 0) {
            return slot;
        }
        slot = number;
        ++indexed_;
    }
    adders_ |= bit;
    const Segment& segment = kernel.segments[leg.segment()];
    Visit& visit = visits_.emplace_back();
    visit.all.key = leg.key;
    visit.firstRequest = static_cast<std::uint32_t>(requests_.size());
    if (!segment.accesses.empty()) {
        requests_.resize(requests_.size() + segment.accesses.size());
        if (addresses_.size() < requests_.size() * width_) {
            addresses_.resize(2 * requests_.size() * width_);
        }
    }
    return number;
}

void WarpTrace::closeRoute() {
    if (const std::uint64_t followers = std::exchange(route_.followers, 0); followers != 0) {
        for (const std::uint32_t visit : route_.visits) {
            visits_[visit].lanes |= followers;
        }
        for (const Stop& stop : route_.stops) {
            if (stop.request != none) {
                requests_[stop.request].lanes |= followers;
            }
        }
    }
}

[[gnu::noinline]] void WarpTrace::layRoute(const Kernel& kernel, std::uint32_t lane,
                                           const Turn& turn) {
    closeRoute();
    const std::uint64_t bit = 1ULL << lane;
    std::uint32_t at = route_.start = cursors_[lane];
    route_.turn.assign(turn.legs.begin(), turn.legs.end());
    route_.visits.resize(turn.legs.size());
    std::uint32_t* next = route_.visits.data();
    std::uint64_t operations = 0;
    Visit* visits = visits_.data();
    for (const Leg leg : turn.legs) {
        const std::uint32_t from = std::exchange(at, visits[at].next[leg.beginsPass() ? 1 : 0]);
        if (visits[at].all.key != leg.key || (visits[at].lanes & bit) != 0) {
            at = findOrAdd(kernel, bit, leg);
            visits = visits_.data();
            visits[from].next[leg.beginsPass() ? 1 : 0] = at;
            visits[at].rank = std::max(visits[at].rank, visits[from].rank + 1);
        }
        visits[at].lanes |= bit;
        visits[at].all.blocks |= leg.blocks;
        const Segment& segment = kernel.segments[leg.segment()];
        forEachBit(leg.blocks & segment.withFloatOperations, [&](std::uint32_t block) {
            operations += segment.blocks[block]->floatOperations;
        });
        *next++ = at;
    }
    route_.end = at;
    route_.work = operations;
    route_.stops.resize(turn.accesses.size());
    Stop* stop = route_.stops.data();
    for (const Access& access : turn.accesses) {
        std::uint32_t request = none;
        // Constant memory and images have caches of their own.
        if (access.site->isCounted && access.region->space != Space::Constant) {
            request = visits[route_.visits[access.leg]].firstRequest + access.site->slot;
            requests_[request].lanes |= bit;
            requests_[request].region = access.region;
            ++route_.work;
        }
        *stop++ = {access.site, access.region, access.leg, request};
    }
}

[[gnu::always_inline]] inline bool WarpTrace::takesRoute(std::uint32_t lane,
                                                         const Turn& turn) const {
    const auto same = [](const Access& access, const Stop& stop) {
        return access.site == stop.site && access.region == stop.region && access.leg == stop.leg;
    };
    return route_.start == cursors_[lane] && std::ranges::equal(turn.legs, route_.turn) &&
           std::ranges::equal(turn.accesses, route_.stops, same);
}

std::uint64_t WarpTrace::add(const Kernel& kernel, std::uint32_t lane, const Turn& turn) {
    if (takesRoute(lane, turn)) {
        route_.followers |= 1ULL << lane;
    } else {
        layRoute(kernel, lane, turn);
    }
    cursors_[lane] = route_.end;
    const std::size_t width = width_;
    std::uint64_t* addresses = addresses_.data();
    const Stop* stop = route_.stops.data();
    for (const Access& access : turn.accesses) {
        if (const std::size_t request = stop++->request; request != none) {
            addresses[request * width + lane] = addressOf(access);
        }
    }
    return route_.work;
}

std::span<const WarpTrace::Visit> WarpTrace::visits() {
    closeRoute();
    return std::span(visits_).subspan(1);
}

std::span<const WarpTrace::Visit* const> WarpTrace::visitsWithAccesses(const Kernel& kernel) {
    ordered_.clear();
    for (const Visit& visit : visits()) {
        if (!kernel.segments[visit.all.segment()].accesses.empty()) {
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
