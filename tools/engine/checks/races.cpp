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
    const auto pagesOf = [&](const void* owner, std::uint64_t bytes) {
        return histories_.try_emplace(owner, bytes / pageBytes + 1).first->second.get();
    };
    views_.assign(launch().regions.size(), {});
    for (const Region& region : launch().regions) {
        const Argument* argument = region.argument;
        if (argument != nullptr && region.mayBeWritten) {
            const Buffer& buffer = *argument->buffer;
            views_[region.number] = {pagesOf(&buffer, buffer.bytes()), argument->offset, &global_};
        } else if (region.space == Space::Local) {
            views_[region.number] = {pagesOf(&region, region.bytes), 0, &local_};
        }
    }
}

void Races::endLaunch() {
    histories_.clear();
    pages_.clear();
}

void Races::beginGroup() {
    groupStart_ = ++time_;
    groups_.emplace_back(time_, launch().group);
    for (Order* order : {&local_, &global_}) {
        order->fence = time_;
        order->earliest = order == &local_ ? time_ : 1;
        order->fenceLine = 0;
        order->warpFences.assign(launch().warpCount(), 0);
    }
    lastBarrier_ = 0;
}

void Races::barrier(const Site& site, Fences fences) {
    lastBarrier_ = ++time_;
    for (Order* order : {fences.local ? &local_ : nullptr, fences.global ? &global_ : nullptr}) {
        if (order != nullptr) {
            order->fence = time_;
            order->fenceLine = site.line;
        }
    }
}

void Races::warpBarrier(std::uint32_t warp, Fences fences) {
    ++time_;
    for (Order* order : {fences.local ? &local_ : nullptr, fences.global ? &global_ : nullptr}) {
        if (order != nullptr) {
            order->warpFences[warp] = time_;
        }
    }
}

[[gnu::always_inline]] inline bool Races::isConcurrent(Touch earlier, Touch now,
                                                       const Order& order) const {
    if (earlier.time < order.fence) { // Nothing orders two groups.
        return earlier.time < groupStart_ && earlier.time >= order.earliest;
    }
    return earlier.item != now.item &&
           (earlier.time == now.time || (earlier.item ^ now.item) >> warpShift_ != 0 ||
            earlier.time >= order.warpFences[now.item >> warpShift_]);
}

[[gnu::always_inline]] inline void Races::record(Touches& touches, Touch now, Kind kind,
                                                 const Order& order) const {
    if (!isConcurrent(touches.first, now, order)) {
        touches.first = now;
    } else if (kind == Write || (touches.first.item ^ touches.second.item) >> warpShift_ == 0 ||
               !isConcurrent(touches.second, now, order)) {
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
            if (isConcurrent(cells[cell].first, now, order)) [[unlikely]] {
                conflict(access, cells[cell].first, other, order);
            } else if (isConcurrent(cells[cell].second, now, order)) [[unlikely]] {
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
            if (write.time >= order.fence && write.item == now.item) {
                return;
            }
        }
    }
    check(Write);
    if (!access.atomic) {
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
        if (view.pages == nullptr || (access.site->isQuiet && view.order == &local_)) {
            continue;
        }
        const std::uint64_t at = view.offset + access.offset;
        Page* page = view.pages[at / pageBytes];
        if (access.bytes == 4 && at % 4 == 0 && page != nullptr && page->cellShift == 2 &&
            !access.site->partial) {
            checkCell(access, *page, at % pageBytes / 4, *view.order);
        } else {
            checkLanes(access);
        }
    }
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

void Races::conflict(const Access& access, Touch earlier, Kind kind, const Order& order) {
    const Site& site = *access.site;
    const Site& earlierSite = kernel().sites[earlier.site];
    Excuse excuse = Excuse::None;
    if (kind == Write && access.keepsValue && !access.atomic) {
        excuse = Excuse::SameValue;
    } else if ((kind == Guess && site.checksGuess) || (site.isGuess && earlierSite.checksGuess)) {
        excuse = Excuse::OnlyAGuess;
    }
    const bool acrossGroups = earlier.time < groupStart_;
    std::uint64_t key = mixHash(site.id << 16 | earlier.site, order.fenceLine);
    key = mixHash(key, 2 * static_cast<unsigned>(excuse) + (acrossGroups ? 1 : 0));
    if (!reported_.insert(key).second) {
        return;
    }
    const auto group = std::ranges::upper_bound(groups_, earlier.time, {},
                                                [](const auto& entry) { return entry.first; });
    report_.add(launch(), {.access = access,
                           .earlier = {&earlierSite, earlier.item != copier ? earlier.item : none,
                                       std::prev(group)->second, kind >= Probe},
                           .now = {&site, access.item != nullptr ? access.item->local : none,
                                   launch().group, access.store},
                           .excuse = excuse,
                           .sinceLine = order.fenceLine,
                           .barrierBetween = earlier.time < lastBarrier_});
}

} // namespace gpulab::engine
