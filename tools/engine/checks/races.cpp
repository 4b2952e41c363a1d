#include "engine/checks/races.h"

#include <bit>

namespace gpulab::engine {
namespace {

constexpr std::uint64_t pageBytes = 1024;

/// Stands for the work-item of an asynchronous copy.
constexpr std::uint16_t copier = 0xFFFF;

} // namespace

void Races::beginLaunch() {
    endLaunch(); // The last one may have failed to start.
    groups_.clear();
    reported_.clear();
    time_ = 0;
    warpShift_ = static_cast<unsigned>(std::countr_zero(launch().warpWidth));
    gridBarrier_ = 0;
    hasFinerOrder_ = hasFences_ = kernel().has(Operation::Fence);
    hasGroupAtomics_ = std::ranges::any_of(kernel().sites, &Site::isForGroup);
    const auto listens = [](const Site& site) { return site.isConsulted || site.polls; };
    if (launch().isCuda() && (hasFences_ || std::ranges::any_of(kernel().sites, listens))) {
        handOvers_.emplace(time_, launch().items.size());
    }
}

void Races::endLaunch() {
    histories_.clear();
    pages_.clear();
    views_.clear();
    group_ = {};
    suspended_.clear();
    handOvers_.reset();
}

void Races::addRegion(const Region& region) {
    View& view = views_.emplace_back();
    if (const Argument* argument = region.argument; argument != nullptr && region.mayBeWritten) {
        const Buffer* buffer = argument->buffer.get();
        const auto history = histories_.try_emplace(buffer, buffer->bytes() / pageBytes + 1).first;
        view = {history->second.get(), argument->offset, &group_.global};
    } else if (region.space == Space::Local) {
        group_.localHistories.try_emplace(&region, region.bytes / pageBytes + 1);
        viewLocalMemory();
    }
}

void Races::viewLocalMemory() {
    for (const auto& [region, history] : group_.localHistories) {
        views_[region->number] = {history.get(), 0, &group_.local};
    }
}

void Races::beginGroup() {
    groups_.emplace_back(++time_, launch().group);
    for (Order* order : {&group_.local, &group_.global}) {
        order->fence = order->start = time_;
        order->earliest = order == &group_.local ? time_ : gridBarrier_ + 1;
        order->fenceLine = 0;
        order->warpFences.assign(launch().warpCount(), 0);
    }
    group_.lastBarrier = 0;
    group_.laneFences.clear();
    if (handOvers_) {
        handOvers_->enterGroup(launch().group);
    }
}

void Races::endGroup() {
    if (handOvers_) {
        handOvers_->endGroup();
    }
}

void Races::suspendGroup() {
    const Group& kept = suspended_[launch().group] = std::exchange(group_, {});
    for (const auto& [region, history] : kept.localHistories) {
        group_.localHistories.try_emplace(region, region->bytes / pageBytes + 1);
    }
    viewLocalMemory();
}

void Races::resumeGroup() {
    groups_.emplace_back(++time_, launch().group);
    group_ = std::move(suspended_.extract(launch().group).mapped());
    group_.global.fence = group_.global.start = time_;
    group_.global.earliest = gridBarrier_ + 1;
    hasFinerOrder_ = true;
    viewLocalMemory();
    if (handOvers_) {
        handOvers_->enterGroup(launch().group);
    }
}

void Races::barrier(const Site& site, Fences fences) {
    group_.lastBarrier = ++time_;
    for (Order* order :
         {fences.local ? &group_.local : nullptr, fences.global ? &group_.global : nullptr}) {
        if (order != nullptr) {
            order->fence = time_;
            order->fenceLine = site.line;
        }
    }
    if (handOvers_) {
        handOvers_->barrier();
    }
}

void Races::warpBarrier(std::uint32_t warp, std::uint64_t lanes, Fences fences) {
    ++time_;
    if (handOvers_) {
        handOvers_->warpBarrier(warp, lanes);
    }
    const std::size_t first = std::size_t{warp} << warpShift_;
    const auto count = static_cast<std::size_t>(std::popcount(lanes));
    if (!launch().isCuda() || count == launch().warpWidth ||
        first + count == launch().items.size()) {
        for (Order* order :
             {fences.local ? &group_.local : nullptr, fences.global ? &group_.global : nullptr}) {
            if (order != nullptr) {
                order->warpFences[warp] = time_;
            }
        }
        return;
    }
    hasFinerOrder_ = true;
    group_.laneFences.resize(launch().items.size());
    std::array<std::uint32_t, 32> known{};
    forEachBit(lanes, [&](std::uint32_t lane) {
        std::ranges::transform(known, group_.laneFences[first + lane], known.begin(),
                               std::ranges::max);
        known[lane] = time_;
    });
    forEachBit(lanes, [&](std::uint32_t lane) { group_.laneFences[first + lane] = known; });
}

void Races::gridBarrier() {
    gridBarrier_ = ++time_;
}

void Races::fence(const Item& item, bool forAllGroups) {
    if (handOvers_) {
        handOvers_->fence(item.local, forAllGroups);
    }
}

std::uint64_t Races::groupAt(std::uint32_t time) const {
    const auto startOf = [](const auto& entry) { return entry.first; };
    return std::prev(std::ranges::upper_bound(groups_, time, {}, startOf))->second;
}

/// For two touches of one CUDA group, which may have been suspended in between.
bool Races::isOrderedInGroup(Touch earlier, Touch now) const {
    if (earlier.item == now.item || earlier.time < group_.lastBarrier) {
        return true;
    }
    return (earlier.item ^ now.item) >> warpShift_ == 0 &&
           (earlier.time < group_.global.warpFences[now.item >> warpShift_] ||
            (!group_.laneFences.empty() &&
             earlier.time < group_.laneFences[now.item][earlier.item % 32]));
}

[[gnu::always_inline]] inline bool Races::isConcurrent(Touch earlier, Touch now,
                                                       const Order& order) const {
    if (earlier.time < order.fence) { // Nothing orders two groups.
        return earlier.time < order.start && earlier.time >= order.earliest;
    }
    return earlier.item != now.item &&
           (earlier.time == now.time || (earlier.item ^ now.item) >> warpShift_ != 0 ||
            earlier.time >= order.warpFences[now.item >> warpShift_]);
}

/// Whether all that is ordered after `now` is plainly ordered after `earlier` too.
[[gnu::always_inline]] inline bool Races::supersedes(Touch now, Touch earlier,
                                                     const Order& order) const {
    if (!isConcurrent(earlier, now, order)) {
        return true;
    }
    if (!hasFinerOrder_) [[likely]] {
        return false;
    }
    const std::uint64_t group =
        earlier.time >= order.start ? launch().group : groupAt(earlier.time);
    return (group == launch().group && isOrderedInGroup(earlier, now)) ||
           (hasFences_ && handOvers_->orders({group, earlier.item, earlier.time}, now.item,
                                             false) != HandOvers::Link::None);
}

[[gnu::always_inline]] inline void Races::record(Touches& touches, Touch now, Kind kind,
                                                 const Order& order) const {
    if (supersedes(now, touches.first, order)) {
        touches.first = now;
    } else if (kind == Write || (touches.first.item ^ touches.second.item) >> warpShift_ == 0 ||
               supersedes(now, touches.second, order)) {
        touches.second = now; // One of another warp is kept: no warp's barrier orders both.
    }
}

[[gnu::always_inline]] inline void Races::checkCell(const Access& access, Page& page,
                                                    std::size_t cell, Order& order) {
    const Touch now{
        time_, access.item != nullptr ? static_cast<std::uint16_t>(access.item->local) : copier,
        static_cast<std::uint16_t>(access.site->id)};
    const Kind kind = access.atomic          ? (access.keepsValue ? Probe : Atomic)
                      : access.store         ? Write
                      : access.site->isGuess ? Guess
                                             : Read;
    const auto check = [&](Kind other) __attribute__((always_inline)) {
        if (const Touches* cells = page.cells[other].get()) {
            const bool races = isConcurrent(cells[cell].first, now, order) &&
                               conflict(access, cells[cell].first, other, order);
            if (!races && isConcurrent(cells[cell].second, now, order)) [[unlikely]] {
                conflict(access, cells[cell].second, other, order);
            }
        }
    };
    if (kind >= Write) {
        check(Read);
        check(Guess);
    } else if (const Touches* writes = page.cells[Write].get()) {
        // Whatever conflicts with this read conflicts with the work-item's own write too.
        for (const Touch write : {writes[cell].first, writes[cell].second}) {
            if (write.time >= order.fence && write.item == now.item && !hasFences_) {
                return;
            }
        }
    }
    check(Write);
    if (!access.atomic || hasGroupAtomics_) {
        check(Atomic);
    }
    if (kind == Write) {
        check(Probe);
    }

    if (page.cells[kind].get() == nullptr) [[unlikely]] {
        page.cells[kind] = ZeroedArray<Touches>(pageBytes >> page.cellShift);
    }
    record(page.cells[kind].get()[cell], now, kind, order);
}

[[gnu::always_inline]] inline void Races::checkBytes(const Access& access, std::uint64_t begin,
                                                     std::uint64_t end) {
    const View& view = views_[access.region->number];
    const bool wholeWords = (view.offset + begin) % 4 == 0 && (end - begin) % 4 == 0;
    for (std::uint64_t at = view.offset + begin; at < view.offset + end;) {
        Page*& entry = view.pages[at / pageBytes];
        if (entry == nullptr) [[unlikely]] {
            entry = &pages_.emplace_back();
        }
        Page& page = *entry;
        if (!wholeWords && page.cellShift != 0) [[unlikely]] {
            refine(page);
        }
        checkCell(access, page, at % pageBytes >> page.cellShift, *view.order);
        at += 1U << page.cellShift;
    }
}

void Races::accesses(std::span<const Access> all) {
    for (const Access& access : all) {
        const View& view = views_[access.region->number];
        if (view.pages == nullptr || (access.site->isQuiet && view.order == &group_.local)) {
            continue;
        }
        const bool signals = handOvers_ && (access.atomic || access.site->isVolatile);
        if (signals && (access.atomic ? access.site->isConsulted : !access.store)) [[unlikely]] {
            handOvers_->hear(access.item->local, placeOf(access),
                             access.site->checksGuess && access.site->polls && !access.keepsValue);
        }
        const std::uint64_t at = view.offset + access.offset;
        Page* page = view.pages[at / pageBytes];
        if (access.bytes == 4 && at % 4 == 0 && page != nullptr && page->cellShift == 2 &&
            !access.site->partial) {
            checkCell(access, *page, at % pageBytes / 4, *view.order);
        } else {
            checkLanes(access);
        }
        if (signals && hasFences_ && access.store && !access.keepsValue) [[unlikely]] {
            handOvers_->signal(access.item->local, placeOf(access));
        }
    }
}

HandOvers::Place Races::placeOf(const Access& access) const {
    const View& view = views_[access.region->number];
    return {view.pages, view.offset + access.offset,
            view.order == &group_.local ? launch().group : 0};
}

[[gnu::noinline]] void Races::checkLanes(const Access& access) {
    const Site& site = *access.site;
    const auto offset = static_cast<std::uint64_t>(access.offset);
    // A component that `v[i].x` leaves out is not touched, as far as a GPU goes.
    const std::uint64_t bytes = site.partial ? site.laneBytes : access.bytes;
    std::uint64_t at = offset;
    for (std::uint32_t lanes = site.partial ? site.usedLanes : 1; lanes != 0; lanes >>= 1) {
        if ((lanes & 1) != 0) {
            checkBytes(access, at, at + bytes);
        }
        at += bytes;
    }
}

void Races::refine(Page& page) {
    for (ZeroedArray<Touches>& words : page.cells) {
        if (words.get() != nullptr) {
            ZeroedArray<Touches> bytes(pageBytes);
            for (std::size_t i = 0; i < pageBytes; ++i) {
                bytes.get()[i] = words.get()[i / 4];
            }
            words = std::move(bytes);
        }
    }
    page.cellShift = 0;
}

/// Whether CUDA's memory model lets the two meet: they are signals, and no data.
bool Races::needNoOrder(const Access& access, Touch earlier, Kind kind) const {
    const Site& site = *access.site;
    const Site& earlierSite = kernel().sites[earlier.site];
    const bool wasAtomic = kind == Atomic || kind == Probe;
    if (access.atomic && wasAtomic) {
        return (!site.isForGroup && !earlierSite.isForGroup) ||
               groupAt(earlier.time) == launch().group;
    }
    const bool bothAreSignals =
        (access.atomic || site.isVolatile) && (wasAtomic || earlierSite.isVolatile);
    const bool readsAtomic = (wasAtomic && !access.store) || (access.atomic && kind != Write);
    if (bothAreSignals && (readsAtomic || site.polls || earlierSite.polls)) {
        return true;
    }
    // Whoever has seen a signal comes after it, as when the last block resets the counter.
    const bool mayBeLock = bothAreSignals && hasFences_;
    return handOvers_ && (wasAtomic || mayBeLock) &&
           handOvers_->hasHeard(access.item->local, placeOf(access), earlier.time, !wasAtomic);
}

/// For two touches that no barrier plainly orders. Returns whether they race.
bool Races::conflict(const Access& access, Touch earlier, Kind kind, const Order& order) {
    const Site& site = *access.site;
    const Site& earlierSite = kernel().sites[earlier.site];
    const std::uint32_t item = access.item != nullptr ? access.item->local : none;
    const std::uint64_t group =
        earlier.time >= order.start ? launch().group : groupAt(earlier.time);
    const bool acrossGroups = group != launch().group;
    if (launch().isCuda() &&
        ((!acrossGroups &&
          isOrderedInGroup(earlier, {time_, static_cast<std::uint16_t>(item), 0})) ||
         needNoOrder(access, earlier, kind))) {
        return false;
    }

    Excuse excuse = Excuse::None;
    if (kind == Write && access.keepsValue && !access.atomic) {
        excuse = Excuse::SameValue;
    } else if ((kind == Guess && site.checksGuess) || (site.isGuess && earlierSite.checksGuess)) {
        excuse = Excuse::OnlyAGuess;
    }
    const auto keyFor = [&](Excuse one) {
        return mixHash(mixHash(site.id << 16 | earlier.site, order.fenceLine),
                       2 * static_cast<unsigned>(one) + (acrossGroups ? 1 : 0));
    };
    if (reported_.contains(keyFor(excuse))) {
        return true;
    }
    using Link = HandOvers::Link;
    const Link link = hasFences_
                          ? handOvers_->orders({group, earlier.item, earlier.time}, item, true)
                          : Link::None;
    // Only a cache could hide the data, and one group has one cache.
    const bool seesData = !acrossGroups || site.isVolatile || access.store;
    if (link == Link::Fenced || (link == Link::Unfenced && seesData)) {
        return false;
    }
    if (link == Link::Unfenced || (link == Link::UnfencedLock && seesData)) {
        excuse = Excuse::HalfFenced;
    }
    if (reported_.insert(keyFor(excuse)).second) {
        report_.add(launch(),
                    {.access = access,
                     .earlier = {&earlierSite, earlier.item != copier ? earlier.item : none, group,
                                 kind >= Probe},
                     .now = {&site, item, launch().group, access.store},
                     .excuse = excuse,
                     .sinceLine = order.fenceLine,
                     .barrierBetween = earlier.time < group_.lastBarrier,
                     .lockIsUnfenced = link == Link::UnfencedLock});
    }
    return true;
}

} // namespace gpulab::engine
