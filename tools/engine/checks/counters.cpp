#include "engine/checks/counters.h"

#include <bit>
#include <utility>

namespace gpulab::engine {
namespace {

/// A warp's trace is counted when it has this many entries, though its lanes may not have met.
constexpr std::size_t longestTrace = 4096;

std::uint64_t lowBits(std::uint64_t count) {
    return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

} // namespace

bool Counters::watchesAccesses() const {
    return kernel().has(Operation::AsyncCopy);
}

void Counters::beginLaunch() {
    counts_.assign(kernel().lines.size(), {});
    wastefulGlobal_.assign(kernel().lines.size(), {});
    wastefulLocal_.assign(kernel().lines.size(), {});
    warpRuns_.assign(kernel().blocks.size(), 0);
    patterns_.clear();
    patterns_.resize(kernel().sites.size());
    busiest_ = 0;
    traces_.resize(launch().warpCount(), WarpTrace(model_.warpWidth));
    std::ranges::for_each(traces_, &WarpTrace::clear);
    copied_ = {};
    workOfSuspended_.clear();
}

void Counters::beginGroup() {
    work_.assign(launch().items.size(), {});
    if (listener_ != nullptr) {
        listener_->beginGroup(launch());
    }
}

void Counters::suspendGroup() {
    for (std::uint32_t warp = 0; warp < traces_.size(); ++warp) {
        settle(warp);
    }
    workOfSuspended_[launch().group] = std::move(work_);
}

void Counters::resumeGroup() {
    work_ = std::move(workOfSuspended_.extract(launch().group).mapped());
}

void Counters::endTurn(const Item& item, const Turn& turn) {
    Work& work = work_[item.local];
    work.amount += traces_[item.warp].add(kernel(), item.lane, turn);
    if (!kernel().isOptimized) {
        for (const Access& access : turn.accesses) {
            const std::uint64_t address = WarpTrace::addressOf(access);
            (access.store ? work.stores : work.loads) += (address ^ address >> 7) * (address | 1);
        }
    }
}

void Counters::accesses(std::span<const Access> all) {
    for (const Access& access : all) {
        if (access.item != nullptr || access.pending || access.region->space == Space::Constant) {
            continue;
        }
        Copied& copied = copied_[access.store ? 1 : 0];
        if (copied.count == model_.warpWidth || copied.site != access.site) {
            settleCopy(access.store);
        }
        copied.site = access.site;
        copied.region = access.region;
        copied.addresses[copied.count++] = WarpTrace::addressOf(access);
    }
}

void Counters::settleCopy(bool store) {
    Copied& copied = copied_[store ? 1 : 0];
    if (copied.count > 0) {
        addPieces(*copied.site, *copied.region, lowBits(copied.count), copied.addresses.data(),
                  store);
        countPieces();
        copied.count = 0;
    }
}

void Counters::endWarpTurn(std::uint32_t warp, bool settled) {
    if (settled || traces_[warp].size() > longestTrace) {
        settle(warp);
    }
}

void Counters::barrier(const Site& site, Fences /*fences*/) {
    settleCopy(false);
    settleCopy(true);
    ++counts_[site.line].barriers;
    counts_[site.line].itemBarriers += launch().items.size();
    if (listener_ != nullptr) {
        listener_->barrier();
    }
}

void Counters::settle(std::uint32_t warp) {
    WarpTrace& trace = traces_[warp];
    warp_ = warp;
    for (const WarpTrace::Visit& visit : trace.visits()) {
        const Block* const* blocks = kernel().segments[visit.all.segment()].blocks.data();
        forEachBit(visit.all.blocks, [&](std::uint32_t bit) {
            ++warpRuns_[blocks[bit]->id];
            if (listener_ != nullptr) {
                listener_->runBlock(warp, *blocks[bit]);
            }
        });
    }
    for (const WarpTrace::Visit* visit : trace.visitsWithAccesses(kernel())) {
        std::size_t index = visit->firstRequest;
        pass_ = visit->all.key >> Leg::pathShift;
        for (const Site* site : kernel().segments[visit->all.segment()].accesses) {
            if (const WarpTrace::Request& request = trace.request(index); request.lanes != 0) {
                addPieces(*site, *request.region, request.lanes, trace.addresses(index),
                          site->writes);
            }
            ++index;
        }
    }
    countPieces();
    trace.clear();
}

void Counters::addPieces(const Site& site, const Region& region, std::uint64_t lanes,
                         const std::uint64_t* addresses, bool store) {
    if (site.vectorBytes != 0 && !kernel().isOptimized) {
        const auto used = static_cast<std::uint32_t>(lowBits(site.bytes) << site.offsetInVector);
        const auto start = -static_cast<std::int32_t>(site.offsetInVector);
        const Piece piece{&site, &region, lanes, addresses, start, site.vectorBytes, used, store};
        if (!joinsEarlier(piece)) {
            pieces_.push_back(piece);
        }
        return;
    }
    for (std::uint32_t at = 0; at < site.bytes; at += site.pieceBytes) {
        const std::uint32_t bytes = std::min(site.pieceBytes, site.bytes - at);
        auto used = static_cast<std::uint32_t>(lowBits(bytes));
        for (std::uint32_t byte = 0; site.partial && byte < bytes; ++byte) {
            used &=
                (site.usedLanes >> ((at + byte) / site.laneBytes) & 1) != 0 ? ~0U : ~(1U << byte);
        }
        const Piece piece{&site, &region, lanes, addresses, static_cast<std::int32_t>(at),
                          bytes, used,    store};
        if (site.operation == Operation::Atomic) {
            countAtomic(piece);
            tellListener(piece, {});
        } else if (kernel().isOptimized) {
            count(piece);
        } else if (used != 0 && !joinsEarlier(piece)) {
            pieces_.push_back(piece);
        }
    }
}

/// `v[i].x + v[i].y` is one wider load, and a vector that is stored in parts is one store.
bool Counters::joinsEarlier(const Piece& piece) {
    const Site& site = *piece.site;
    if (piece.store ? !site.partial && site.vectorBytes == 0 : site.isVolatile) {
        return false;
    }
    const std::span recent = std::span(pieces_).last(std::min(registers, pieces_.size()));
    std::array<Piece*, 64> joined;
    std::size_t count = 0;
    for (std::uint64_t left = piece.lanes; left != 0;) {
        const int first = std::countr_zero(left);
        const std::uint64_t address = piece.addressOf(first);
        const auto earlier = std::ranges::find_if(recent, [&](const Piece& other) {
            return other.addressOf(first) == address && (other.lanes >> first & 1) != 0 &&
                   other.bytes == piece.bytes &&
                   (!piece.store || (other.store && (other.usedBytes & piece.usedBytes) == 0));
        });
        if (earlier == recent.end()) {
            return false;
        }
        forEachBit(left & earlier->lanes, [&](std::uint32_t lane) {
            left &= earlier->addressOf(lane) == piece.addressOf(lane) ? ~(1ULL << lane) : ~0ULL;
        });
        joined[count++] = &*earlier;
    }
    const auto hasTheBytes = [&](const Piece* earlier) {
        return piece.store || !earlier->store || (piece.usedBytes & ~earlier->usedBytes) == 0;
    };
    if (!std::all_of(joined.begin(), joined.begin() + count, hasTheBytes)) {
        return false;
    }
    for (std::size_t i = 0; i < count; ++i) {
        joined[i]->usedBytes |= piece.usedBytes;
    }
    return true;
}

void Counters::tellListener(const Piece& piece, Cost cost) {
    if (listener_ != nullptr) {
        listener_->request(warp_, {*piece.site, *piece.region, piece.lanes, piece.addresses,
                                   piece.offset, piece.bytes, piece.store, cost, pass_});
    }
}

void Counters::countPieces() {
    for (const Piece& piece : pieces_) {
        count(piece);
    }
    pieces_.clear();
}

void Counters::countAtomic(const Piece& piece) {
    std::array<std::uint8_t, 256> lastLanes{}; // A hash table of the addresses, by lane + 1.
    const auto lanes = static_cast<std::uint64_t>(std::popcount(piece.lanes));
    std::uint64_t collisions = 0;
    forEachBit(piece.lanes, [&](std::uint32_t lane) {
        auto at = static_cast<std::uint8_t>(mixHash(0, piece.addresses[lane]));
        while (lastLanes[at] != 0 && piece.addresses[lastLanes[at] - 1] != piece.addresses[lane]) {
            ++at;
        }
        collisions +=
            std::exchange(lastLanes[at], static_cast<std::uint8_t>(lane + 1)) != 0 ? 1 : 0;
    });
    Counts& counts = counts_[piece.site->line];
    const bool local = piece.region->space == Space::Local;
    (local ? counts.localAtomics : counts.globalAtomics) += lanes;
    (local ? counts.localCollisions : counts.globalCollisions) += collisions;
}

std::vector<LaneAccess> Counters::lanesOf(const Piece& piece) {
    const auto skipped = static_cast<std::uint32_t>(std::countr_zero(piece.usedBytes));
    const auto bytes = static_cast<std::uint32_t>(std::bit_width(piece.usedBytes)) - skipped;
    std::vector<LaneAccess> lanes;
    lanes.reserve(std::popcount(piece.lanes));
    forEachBit(piece.lanes, [&](std::uint32_t lane) {
        lanes.push_back({lane, piece.addressOf(lane) + skipped, bytes});
    });
    return lanes;
}

Cost Counters::costOf(const Piece& piece) {
    std::unique_ptr<Pattern>& known = patterns_[piece.site->id];
    if (!known) {
        known = std::make_unique<Pattern>();
    }
    // To move all lanes by whole sectors, or by whole words of a bank, changes no cost.
    const bool local = piece.region->space == Space::Local;
    const std::uint64_t unit = local ? model_.bankBytes : model_.sectorBytes;
    const std::uint64_t start = piece.addressOf(std::countr_zero(piece.lanes)) & ~(unit - 1);
    std::uint64_t difference = (known->lanes ^ piece.lanes) | (known->usedBytes ^ piece.usedBytes);
    forEachBit(piece.lanes, [&](std::uint32_t lane) {
        const std::uint64_t offset = piece.addressOf(lane) - start;
        difference |= std::exchange(known->offsets[lane], offset) ^ offset;
    });
    if (difference != 0 || known->local != local) {
        const std::vector<LaneAccess> lanes = lanesOf(piece);
        known->lanes = piece.lanes;
        known->usedBytes = piece.usedBytes;
        known->local = local;
        known->cost = local ? bankCost(lanes, piece.store, model_) : sectorCost(lanes, model_);
    }
    return known->cost;
}

void Counters::count(const Piece& piece) {
    const bool local = piece.region->space == Space::Local;
    const Cost cost = costOf(piece);
    const auto lanes = static_cast<std::uint64_t>(std::popcount(piece.lanes));
    const std::uint64_t bytes =
        lanes * (std::bit_width(piece.usedBytes) - std::countr_zero(piece.usedBytes));
    Counts& counts = counts_[piece.site->line];
    const auto span = static_cast<std::uint64_t>(64 - std::countl_zero(piece.lanes) -
                                                 std::countr_zero(piece.lanes));
    const auto addTo = [&](Traffic& traffic) {
        ++traffic.requests;
        traffic.cost += cost.actual;
        traffic.leastCost += cost.least;
        traffic.loads += piece.store ? 0 : lanes;
        (piece.store ? traffic.bytesStored : traffic.bytesLoaded) += bytes;
        traffic.lanes += lanes;
        traffic.gaps += span - lanes;
    };
    addTo(local ? counts.local : counts.global);
    if (piece.store) {
        addTo(local ? counts.localStores : counts.globalStores);
    }
    tellListener(piece, cost);

    keepIfWorse(local ? profile_.worstLocal : profile_.worstGlobal, piece, cost);
    if (cost.actual > cost.least) {
        noteWaste((local ? wastefulLocal_ : wastefulGlobal_)[piece.site->line], piece, cost);
    }
}

void Counters::keepIfWorse(Request& worst, const Piece& piece, Cost cost) {
    if (!worst.isMilderThan(cost.actual, cost.least)) {
        return;
    }
    const SourceLocation& place = kernel().lines[piece.site->line];
    worst = {place.file,    place.line,  launch().arrayName(*piece.site, piece.region),
             piece.store,   cost.actual, cost.least,
             lanesOf(piece)};
    for (LaneAccess& lane : worst.lanes) {
        lane.offset &= lowBits(regionShift);
    }
    if (const Grid& grid = launch().grid; grid.groupSize[1] * grid.groups[1] > 1) {
        worst.groupWidth = grid.groupSize[0];
    }
}

void Counters::noteWaste(WastefulRequests& wasteful, const Piece& piece, Cost cost) {
    keepIfWorse(wasteful.worst, piece, cost);
    if (const std::uint64_t others = piece.lanes & (piece.lanes - 1); others != 0) {
        const std::uint64_t first = piece.addressOf(std::countr_zero(piece.lanes));
        const std::uint64_t second = piece.addressOf(std::countr_zero(others));
        const std::uint64_t stride = std::max(first, second) - std::min(first, second);
        wasteful.strides |= std::has_single_bit(stride) ? stride : 0;
    }
}

void Counters::endGroup() {
    settleCopy(false);
    settleCopy(true);
    // A work-item repeats another if it loads just the same, and stores the same or nothing.
    std::ranges::sort(work_, std::greater(), [](const Work& work) {
        return std::tie(work.loads, work.stores, work.amount);
    });
    const Work* last = nullptr;
    for (const Work& work : work_) {
        ++profile_.workItems;
        profile_.busyWorkItems += work.amount > 0 ? 1 : 0;
        profile_.work += work.amount;
        if (last != nullptr && work.loads != 0 && work.loads == last->loads &&
            (work.stores == 0 || work.stores == last->stores)) {
            profile_.repeatedWork += work.amount;
        }
        profile_.workInSmallGroups += work_.size() < model_.warpWidth ? work.amount : 0;
        busiest_ = std::max(busiest_, work.amount);
        last = &work;
    }
    profile_.warps += traces_.size();
    if (listener_ != nullptr) {
        listener_->endGroup();
    }
}

void Counters::endLaunch() {
    ++profile_.launches;
    profile_.span += busiest_;
    for (const Block& block : kernel().blocks) {
        const std::uint64_t lanes = launch().runs[block.id];
        const std::uint64_t warps = warpRuns_[block.id];
        for (const LineCost& cost : block.costs) {
            Counts& counts = counts_[cost.line];
            counts.activeLanes += lanes * cost.instructions;
            counts.laneSlots += warps * model_.warpWidth * cost.instructions;
            counts.floatOperations += lanes * cost.floatOperations;
            counts.integerOperations += lanes * cost.integerOperations;
            counts.comparisons += lanes * cost.comparisons;
        }
    }
    for (std::size_t line = 0; line < counts_.size(); ++line) {
        const Counts& counts = counts_[line];
        if (line != 0 ? counts.laneSlots > 0 : counts.global.requests + counts.local.requests > 0) {
            const SourceLocation& place = kernel().lines[line];
            LineCounts& sum = entryForLine(profile_.lines, {place.file, place.line});
            sum.counts.add(counts);
            sum.loops = kernel().loopsOfLines[line];
            sum.wastefulGlobal.add(wastefulGlobal_[line]);
            sum.wastefulLocal.add(wastefulLocal_[line]);
        }
    }
}

} // namespace gpulab::engine
