#include "simulator/counters.h"

#include "gpu/request_cost.h"

#include <bit>
#include <set>

namespace gpulab::simulator {
namespace {

/// Regions lie this far apart, each on a boundary of every sector and bank.
constexpr unsigned regionShift = 36;

std::uint64_t addressOf(const Access& access) {
    return (access.region->serial << regionShift) + static_cast<std::uint64_t>(access.offset);
}

std::uint32_t lowBits(std::size_t count) {
    return static_cast<std::uint32_t>((1ULL << count) - 1);
}

/// DenseMap keeps the two largest keys for itself.
std::uint64_t keyOf(std::uint64_t hash, std::uint64_t value) {
    return Path::mix(hash, value) >> 1;
}

} // namespace

void Counters::beginLaunch(const Launch& launch) {
    blockEntries_.assign(launch.code.blocks().size(), {});
    busiest_ = 0;
}

void Counters::beginGroup(const Launch& launch) {
    states_.assign(launch.itemsPerGroup(), {});
}

void Counters::step(const Item& item, const Site& site, std::span<const Access> accesses) {
    State& state = states_[item.local];
    const auto warpKey = [&] {
        return keyOf(keyOf(item.path.hash(), item.local / model_.warpWidth), site.id);
    };
    if (site.startsBlock) {
        auto& [lanes, warps] = blockEntries_[site.block->id];
        ++lanes;
        warps += warpBlocks_.insert(warpKey()).second ? 1 : 0;
        state.lastComponent = {};
    }
    if (site.floatOperations + site.integerOperations > 0) {
        countsOf(site.line).floatOperations += site.floatOperations;
        countsOf(site.line).integerOperations += site.integerOperations;
        state.work += site.floatOperations;
    }
    for (std::size_t i = 0; i < accesses.size(); ++i) {
        const Access& access = accesses[i];
        // Constant memory has a cache of its own, and printf's reads are no part of the lesson.
        if (access.inside() && access.region->space != Space::Private &&
            (access.store || (!site.readsConstant && site.operation != Operation::Builtin))) {
            ++state.work;
            addAccess(item, site, access, keyOf(warpKey(), i));
        }
    }
}

void Counters::addAccess(const Item& item, const Site& site, const Access& access,
                         std::uint64_t key) {
    State& state = states_[item.local];
    const std::uint32_t lane = item.local % model_.warpWidth;
    if (site.vectorBytes != 0) {
        const std::uint32_t within = site.componentOffset % site.pieceBytes;
        const Lane part{lane, addressOf(access) - within, lowBits(access.bytes) << within, {}};
        if (const Recent& last = state.lastComponent;
            last.bytes != 0 && last.address == part.address) {
            pending_[last.entry.request].lanes[last.entry.lane].usedBytes |= part.usedBytes;
        } else {
            state.lastComponent = {part.address, 1, addLane(key, site, access, part)};
        }
        return;
    }
    for (std::size_t at = 0; at < access.bytes; at += site.pieceBytes) {
        const auto bytes =
            static_cast<std::uint32_t>(std::min<std::size_t>(site.pieceBytes, access.bytes - at));
        std::uint32_t used = lowBits(bytes);
        for (std::uint32_t byte = 0; site.usedLanes != ~0U && byte < bytes; ++byte) {
            used &=
                (site.usedLanes >> ((at + byte) / site.laneBytes) & 1) != 0 ? ~0U : ~(1U << byte);
        }
        if (used != 0) {
            addPiece(state, keyOf(key, at), site, access, {lane, addressOf(access) + at, used, {}},
                     bytes);
        }
    }
}

void Counters::addPiece(State& state, std::uint64_t key, const Site& site, const Access& access,
                        Lane lane, std::uint32_t bytes) {
    auto* recent = std::ranges::find_if(state.recent, [&](const Recent& known) {
        return known.address == lane.address && known.bytes == bytes;
    });
    if (recent != state.recent.end() && !access.store && !site.isVolatile) {
        lane.repeats = recent->entry;
    }
    const Entry entry = addLane(key, site, access, lane);
    if (recent == state.recent.end() && !access.atomic) {
        state.recent[state.touches++ % registers] = {lane.address, bytes, entry};
    }
}

Counters::Entry Counters::addLane(std::uint64_t key, const Site& site, const Access& access,
                                  const Lane& lane) {
    const auto [found, added] = pendingByKey_.try_emplace(key, pending_.size());
    if (added) {
        pending_.push_back({&site,
                            Launch::variableOf(site, access),
                            access.region->space == Space::Local,
                            access.store,
                            access.atomic,
                            {}});
    }
    std::vector<Lane>& lanes = pending_[found->second].lanes;
    lanes.push_back(lane);
    return {found->second, static_cast<std::uint32_t>(lanes.size() - 1)};
}

void Counters::asyncAccess(const Site& site, const Access& access) {
    if (access.inside()) {
        // A GPU shares the elements out among the work-items, in order.
        const std::uint32_t element = asyncElements_[access.store ? 1 : 0]++;
        const std::uint64_t key = keyOf(element / model_.warpWidth, access.region->serial);
        for (std::size_t at = 0; at < access.bytes; at += site.pieceBytes) {
            addLane(keyOf(key, 2 * at + (access.store ? 1 : 0)), site, access,
                    {element % model_.warpWidth,
                     addressOf(access) + at,
                     lowBits(std::min<std::size_t>(site.pieceBytes, access.bytes - at)),
                     {}});
        }
    }
}

void Counters::settle(const Launch& launch, const Site* barrier) {
    std::vector<bool> dropped(pending_.size());
    for (std::size_t i = 0; i < pending_.size(); ++i) {
        const std::vector<Lane>& lanes = pending_[i].lanes;
        dropped[i] =
            std::ranges::all_of(lanes, [](const Lane& lane) { return lane.repeats.has_value(); });
        for (const Lane& lane : lanes) {
            if (dropped[i] && lane.repeats) { // `v[i].x + v[i].y` is one wider load.
                pending_[lane.repeats->request].lanes[lane.repeats->lane].usedBytes |=
                    lane.usedBytes;
            }
        }
    }
    for (std::size_t i = 0; i < pending_.size(); ++i) {
        if (!dropped[i]) {
            count(launch, pending_[i]);
        }
    }
    pending_.clear();
    pendingByKey_.clear();
    warpBlocks_.clear();
    asyncElements_ = {};
    for (State& state : states_) {
        if (barrier == nullptr) {
            ++profile_.workItems;
            profile_.busyWorkItems += state.work > 0 ? 1 : 0;
            profile_.work += state.work;
            busiest_ = std::max(busiest_, state.work);
        }
        state = {.work = state.work};
    }
    if (barrier != nullptr) {
        ++countsOf(barrier->line).barriers;
    }
}

void Counters::count(const Launch& launch, const Pending& request) {
    Counts& counts = countsOf(request.site->line);
    std::vector<LaneAccess> lanes;
    std::uint64_t bytes = 0;
    for (const Lane& lane : request.lanes) {
        const auto skipped = static_cast<std::uint32_t>(std::countr_zero(lane.usedBytes));
        lanes.push_back({lane.lane, lane.address + skipped,
                         static_cast<std::uint32_t>(std::bit_width(lane.usedBytes)) - skipped});
        bytes += lanes.back().bytes;
    }
    if (request.atomic) {
        std::set<std::uint64_t> addresses;
        for (const LaneAccess& lane : lanes) {
            addresses.insert(lane.offset);
        }
        (request.local ? counts.localAtomics : counts.globalAtomics) += lanes.size();
        (request.local ? counts.localCollisions : counts.globalCollisions) +=
            lanes.size() - addresses.size();
        return;
    }
    const Cost cost = request.local ? bankCost(lanes, model_) : sectorCost(lanes, model_);
    Traffic& traffic = request.local ? counts.local : counts.global;
    traffic += {1,
                cost.actual,
                cost.least,
                request.store ? 0 : lanes.size(),
                request.store ? 0 : bytes,
                request.store ? bytes : 0};

    Request& worst = request.local ? profile_.worstLocal : profile_.worstGlobal;
    if (worst.lanes.empty() || cost.actual - cost.least > worst.cost - worst.leastCost) {
        for (LaneAccess& lane : lanes) {
            lane.offset &= (1ULL << regionShift) - 1;
        }
        const SourceLocation place = launch.lines.place(request.site->line);
        worst = {place.file,  place.line, nameOf(request.variable), request.store,
                 cost.actual, cost.least, std::move(lanes)};
    }
}

void Counters::endLaunch(const Launch& launch) {
    ++profile_.launches;
    profile_.span += busiest_;
    for (const Block& block : launch.code.blocks()) {
        const auto [lanes, warps] = blockEntries_[block.id];
        for (const unsigned line : block.lines) {
            countsOf(line).activeLanes += lanes;
            countsOf(line).laneSlots += warps * model_.warpWidth;
        }
    }
}

Profile Counters::finish(const Lines& lines) {
    for (unsigned number = 1; number < lines_.size(); ++number) {
        if (lines_[number].laneSlots > 0) {
            const SourceLocation place = lines.place(number);
            profile_.lines.push_back({place.file, place.line, lines_[number]});
        }
    }
    if (!lines_.empty() && lines_[0].global.requests + lines_[0].local.requests > 0) {
        profile_.lines.push_back({"", 0, lines_[0]});
    }
    std::ranges::sort(profile_.lines, {},
                      [](const LineCounts& l) { return std::tie(l.file, l.line); });
    return profile_;
}

Counts& Counters::countsOf(unsigned line) {
    if (line >= lines_.size()) {
        lines_.resize(line + 1);
    }
    return lines_[line];
}

} // namespace gpulab::simulator
