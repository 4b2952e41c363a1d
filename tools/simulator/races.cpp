#include "simulator/races.h"

#include <fmt/format.h>

#include <utility>

namespace gpulab::simulator {
namespace {

constexpr const char* sameValue =
    "They write the same value, which GPUs get right, so it costs no marks. It is still a race by "
    "OpenCL's rules, and some CPU drivers miscompile it. Let one work-item write.";
constexpr const char* seedsAnAtomic =
    "The read only gives a first guess that the atomic then checks, so it costs no marks. "
    "atomic_or(p, 0) reads without a race.";

/// The usual float addition with atomic_cmpxchg, and `if (v > *p) atomic_max(p, v)`.
bool onlySeeds(const Code& code, const Site& read, const Site& atomic) {
    const std::string& name = atomic.builtin;
    return (name.ends_with("cmpxchg") || name.ends_with("max") || name.ends_with("min")) &&
           code.precedes(read, atomic);
}

const char* verbOf(const Site& site, bool wrote) {
    return site.operation == Operation::Atomic ? "updated atomically" : wrote ? "written" : "read";
}

} // namespace

void Races::beginGroup() {
    for (const std::uint64_t serial : std::exchange(localSerials_, {})) {
        shadows_.erase(serial);
    }
    for (Clock* clock : {&local_, &global_}) {
        clock->groupStart = ++clock->epoch;
        clock->sinceLine = 0;
    }
}

void Races::passBarrier(const Site* barrier, bool fencesLocal, bool fencesGlobal) {
    ++barriers_;
    for (Clock* clock : {fencesLocal ? &local_ : nullptr, fencesGlobal ? &global_ : nullptr}) {
        if (clock != nullptr) {
            ++clock->epoch;
            clock->sinceLine = barrier != nullptr ? barrier->line : 0;
        }
    }
}

void Races::check(const Launch& launch, std::uint32_t item, const Site& site,
                  const Access& access) {
    Shadow& shadow = shadowOf(access);
    const Touch now{clockOf(access).epoch, barriers_, item, site.id};
    for (std::size_t at = 0; at < access.bytes; at += shadow.cellBytes) {
        // A component that `v[i].x` loads and drops is not read, as far as a GPU goes.
        if (site.laneBytes == 0 || (site.usedLanes >> (at / site.laneBytes % 32) & 1) != 0) {
            checkCell(
                shadow.cells[(static_cast<std::size_t>(access.offset) + at) / shadow.cellBytes],
                {launch, site, access, now, {}, false});
        }
    }
}

Races::Shadow& Races::shadowOf(const Access& access) {
    Shadow& shadow = shadows_[access.region->serial];
    if (shadow.cells.empty()) {
        shadow.cells.resize(access.region->bytes / 4 + 1);
        if (access.region->space == Space::Local) {
            localSerials_.push_back(access.region->serial);
        }
    }
    if (shadow.cellBytes == 4 && (access.offset % 4 != 0 || access.bytes % 4 != 0)) {
        std::vector<Cell> bytes(shadow.cells.size() * 4);
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            bytes[i] = shadow.cells[i / 4];
        }
        shadow = {1, std::move(bytes)};
    }
    return shadow;
}

void Races::checkCell(Cell& cell, Conflict conflict) {
    const Access& access = conflict.access;
    const Touch now = conflict.now;
    const std::uint32_t groupStart = clockOf(access).groupStart;
    const auto concurrent = [&](const Touches& touches, bool wrote) {
        for (const Touch& touch : {touches.first, touches.latest, touches.earlierGroup}) {
            if (touch.epoch != 0 && (touch.epoch < groupStart ||
                                     (touch.epoch == now.epoch && touch.item != now.item))) {
                conflict.earlier = touch;
                conflict.earlierWrote = wrote;
                return true;
            }
        }
        return false;
    };
    const Code& code = conflict.launch.code;
    const bool plainRead = !access.store;
    if (plainRead && cell.writes.latest.epoch == now.epoch && cell.writes.latest.item == now.item) {
        return; // Whatever conflicts with this read conflicts with the work-item's own write too.
    }
    if (concurrent(cell.writes, true)) {
        report(conflict, access.keepsValue ? sameValue : nullptr);
    }
    if (!plainRead && concurrent(cell.reads, false)) {
        const Site& read = code.site(conflict.earlier.site);
        report(conflict,
               access.atomic && onlySeeds(code, read, conflict.site) ? seedsAnAtomic : nullptr);
    }
    if (!access.atomic && concurrent(cell.atomics, true)) {
        const Site& atomic = code.site(conflict.earlier.site);
        report(conflict,
               plainRead && onlySeeds(code, conflict.site, atomic) ? seedsAnAtomic : nullptr);
    }

    Touches& touches = access.atomic ? cell.atomics : access.store ? cell.writes : cell.reads;
    if (touches.first.epoch != 0 && touches.first.epoch < groupStart) {
        touches.earlierGroup = touches.first;
    }
    if (touches.first.epoch != now.epoch) {
        touches.first = now;
    }
    touches.latest = now;
}

void Races::report(const Conflict& conflict, const char* benignBecause) {
    const Launch& launch = conflict.launch;
    const Clock& clock = clockOf(conflict.access);
    const Space space = conflict.access.region->space;
    const bool acrossGroups = conflict.earlier.epoch < clock.groupStart;
    const FindingKind kind =
        benignBecause != nullptr ? FindingKind::BenignRace : FindingKind::DataRace;
    const std::pair<unsigned, unsigned> lines =
        std::minmax(conflict.site.line, launch.code.site(conflict.earlier.site).line);
    // One missing barrier shows on several arrays and lines, all between the same two barriers.
    auto race = std::ranges::find_if(races_, [&](const Race& known) {
        return known.finding.kind == kind && known.space == space &&
               known.kernel == launch.kernel &&
               (known.linePairs.contains(lines) ||
                (known.acrossGroups == acrossGroups && known.intervals.contains(clock.sinceLine)));
    });
    if (race == races_.end()) {
        Finding finding = describe(conflict, acrossGroups);
        finding.kind = kind;
        finding.advice = benignBecause != nullptr ? benignBecause : finding.advice;
        race = races_.insert(race, {std::move(finding), launch.kernel, space, acrossGroups});
    }
    race->intervals.insert(clock.sinceLine);
    if (race->linePairs.insert(lines).second && kind == FindingKind::DataRace) {
        racyArrays_.insert(nameOf(Launch::variableOf(conflict.site, conflict.access)));
    }
}

Finding Races::describe(const Conflict& conflict, bool acrossGroups) {
    const Launch& launch = conflict.launch;
    const bool local = conflict.access.region->space == Space::Local;
    const auto placeOf = [&](const Touch& touch, bool wrote) {
        const Site& site = launch.code.site(touch.site);
        return launch.lines.place(
            site.line, fmt::format("{} by {}", verbOf(site, wrote),
                                   touch.item == asyncCopy ? "an asynchronous copy"
                                                           : launch.itemName(touch.item, !local)));
    };
    Finding finding{.places = {placeOf(conflict.earlier, conflict.earlierWrote),
                               placeOf(conflict.now, conflict.access.store)}};
    if (!conflict.earlierWrote) {
        std::swap(finding.places[0], finding.places[1]); // The write comes first.
    }
    const auto [index, length] = launch.indexOf(conflict.site, conflict.access);
    finding.message = fmt::format("data race in {} memory: element {} of {} (which has {}) is {} "
                                  "on line {} and {} on line {}",
                                  local ? "local" : "global", index,
                                  nameOf(Launch::variableOf(conflict.site, conflict.access)),
                                  length, finding.places[0].note, finding.places[0].line,
                                  finding.places[1].note, finding.places[1].line);
    if (acrossGroups) {
        finding.advice =
            "They are in different groups, which a GPU runs at the same time or in any "
            "order, and no barrier reaches across groups. Write to a separate buffer, "
            "use an atomic, or split the work into two launches.";
    } else if (conflict.earlier.barriers != conflict.now.barriers) {
        finding.advice = fmt::format("A barrier lies between these two, but its flags leave {} "
                                     "memory out, so a GPU may still show the old value. Add {}.",
                                     local ? "local" : "global",
                                     local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
    }
    return finding;
}

std::vector<Finding> Races::findings(bool benign) const {
    std::vector<Finding> all;
    for (const Race& race : races_) {
        if ((race.finding.kind == FindingKind::BenignRace) == benign) {
            all.push_back(race.finding);
        }
    }
    return all;
}

} // namespace gpulab::simulator
