#include "engine/checks/race_report.h"

#include <fmt/core.h>

namespace gpulab::engine {
namespace {

constexpr const char* sameValue =
    "They write the same value, which GPUs get right, so it costs no marks. It is still a race by "
    "OpenCL's rules, and some CPU drivers miscompile it. Let one work-item write.";
constexpr const char* onlyAGuess =
    "The read only gives a first guess that the atomic then checks, so it costs no marks. "
    "atomic_or(p, 0) reads without a race.";

constexpr const char* unfencedReader =
    "An atomic tells the second that the first is done, but a GPU may still answer from its "
    "multiprocessor's cache. Put a __threadfence() after that atomic too.";
constexpr const char* unfencedLock =
    "No cache can hide this data, so it costs no marks, but by CUDA's rules a lock needs a fence "
    "at each end. Put a __threadfence() after the atomic that takes it.";

/// For a race that has an excuse. The usual advice will do for CUDA.
const char* adviceOn(const Race& race, Language language) {
    const Excuse excuse = race.excuse;
    if (excuse == Excuse::HalfFenced) {
        return race.lockIsUnfenced ? unfencedLock : unfencedReader;
    }
    return language == Language::Cuda ? "" : (excuse == Excuse::SameValue ? sameValue : onlyAGuess);
}

/// Empty unless the cause is one that only CUDA has.
std::string explainInCuda(const Kernel& kernel, const Race& race) {
    const Site& first = *race.earlier.site;
    const Site& second = *race.now.site;
    const bool acrossGroups = race.earlier.group != race.now.group;
    if (race.lockIsUnfenced) {
        return unfencedReader;
    }
    if (first.operation == Operation::Atomic && second.operation == Operation::Atomic) {
        return "An atomic whose name ends in _block is indivisible only within its block. Use the "
               "plain one.";
    }
    const bool signals = std::ranges::any_of(kernel.sites, [&](const Site& site) {
        return site.polls || (acrossGroups && site.isConsulted);
    });
    if (signals) {
        return "An atomic or a flag orders nothing by itself: a GPU may show the flag before the "
               "data. Put a __threadfence() between the first access and the atomic that gives "
               "the signal or frees the lock, and make the second only after it is seen.";
    }
    if (!acrossGroups && race.earlier.item / 32 == race.now.item / 32 &&
        (first.isVolatile || second.isVolatile)) {
        return "They are in one warp, but since Volta its threads do not run in lock step, and "
               "`volatile` does not make them. Put a __syncwarp() between each read and the next "
               "write, or exchange the values with __shfl_down_sync.";
    }
    return "";
}

/// Whether control can get from one site to another with no barrier on the way. It may go round
/// `loop`, which may be `none`, the loops inside that, and those that it must leave on the way.
bool leadsTo(const Kernel& kernel, const Site& from, const Site& to, std::uint32_t loop) {
    if (from.block == to.block && from.id <= to.id) {
        return true;
    }
    std::vector<bool> seen(kernel.blocks.size());
    for (std::vector<std::uint32_t> open{from.block}; !open.empty();) {
        const Block& block = kernel.blocks[open.back()];
        open.pop_back();
        for (const std::uint32_t next : block.successors) {
            const std::uint32_t repeated = kernel.blocks[next].loop;
            const bool allowed =
                next > block.id || (loop != none && kernel.encloses(loop, repeated)) ||
                (repeated != none && !kernel.encloses(repeated, kernel.blocks[to.block].loop));
            if (!block.endsWithBarrier && allowed && !seen[next]) {
                seen[next] = true;
                open.push_back(next);
            }
        }
    }
    return seen[to.block];
}

/// The innermost loop that leads from one site to the other, if nothing else does.
std::uint32_t loopLeading(const Kernel& kernel, const Site& from, const Site& to) {
    if (leadsTo(kernel, from, to, none) || leadsTo(kernel, to, from, none)) {
        return none;
    }
    std::uint32_t loop = kernel.blocks[from.block].loop;
    while (loop != none && !leadsTo(kernel, from, to, loop)) {
        loop = kernel.loops[loop].parent;
    }
    return loop;
}

std::string noteOf(const Launch& launch, const Racer& racer, bool local) {
    const char* verb = racer.site->operation == Operation::Atomic ? "updated atomically"
                       : racer.writes                             ? "written"
                                                                  : "read";
    return fmt::format("{} by {}", verb,
                       racer.item == none ? "an asynchronous copy"
                       : local            ? launch.itemName(racer.item)
                                          : launch.itemName(racer.item, racer.group));
}

/// Returns the advice, if the kind's own is not true of this race. It may swap the two.
std::string explain(const Kernel& kernel, const Race& race, Racer& first, Racer& second,
                    bool& inNextPass) {
    const bool local = race.access.region->space == Space::Local;
    if (kernel.language == Language::Cuda) {
        if (std::string advice = explainInCuda(kernel, race); !advice.empty()) {
            return advice;
        }
    }
    if (first.group != second.group) {
        return "They are in different groups, which a GPU runs at the same time or in any order, "
               "and no barrier reaches across groups. Write to a separate buffer, use an atomic, "
               "or split the work into two launches.";
    }
    if (first.item == none || second.item == none) {
        const Racer& copy = first.item == none ? first : second;
        const Racer& other = first.item == none ? second : first;
        return leadsTo(kernel, *other.site, *copy.site, none) ||
                       loopLeading(kernel, *other.site, *copy.site) != none
                   ? "The copy may begin as soon as one work-item asks for it, while others are "
                     "not yet done with this memory. Put a barrier ahead of the copy."
                   : "The copy may be under way until wait_group_events returns, and a barrier "
                     "does not wait for it. Call wait_group_events with its event first.";
    }
    if (race.barrierBetween) {
        return fmt::format("A barrier lies between these two, but its flags leave {} memory out, "
                           "so a GPU may still show the old value. Add {}.",
                           local ? "local" : "global",
                           local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
    }
    // Two arms of one `if` also follow each other round a loop, but they meet within a pass too.
    const bool forward = loopLeading(kernel, *first.site, *second.site) != none;
    if (forward == (loopLeading(kernel, *second.site, *first.site) != none)) {
        return "";
    }
    if (!forward) {
        std::swap(first, second);
    }
    inNextPass = true;
    const auto lineOf = [&](const Racer& racer) { return kernel.lines[racer.site->line].line; };
    return fmt::format(
        "After line {0} the loop goes round to line {1} without a barrier. On a GPU "
        "a fast work-item begins the next pass and {2} while a slow one still {3} in "
        "this one. Put a barrier after line {0}, before the loop goes round.",
        lineOf(first), lineOf(second), second.writes ? "writes" : "reads",
        first.writes ? "writes" : "reads");
}

Finding describe(const Launch& launch, const Race& race) {
    const Kernel& kernel = *launch.kernel;
    const bool local = race.access.region->space == Space::Local;
    Racer first = race.earlier.writes ? race.earlier : race.now;
    Racer second = race.earlier.writes ? race.now : race.earlier;
    bool inNextPass = false;
    Finding finding;
    finding.advice = explain(kernel, race, first, second, inNextPass);
    finding.places = {kernel.place(first.site->line, noteOf(launch, first, local)),
                      kernel.place(second.site->line, noteOf(launch, second, local))};
    const auto [index, length] = Launch::indexOf(race.access);
    const char* when = inNextPass ? ", in the loop's next pass" : "";
    finding.message = fmt::format("data race in {} memory: element {} of {} (which has {}) is {} "
                                  "on line {} and {} on line {}{}",
                                  local ? "local" : "global", index,
                                  launch.arrayName(*race.access.site, race.access.region), length,
                                  finding.places[0].note, finding.places[0].line,
                                  finding.places[1].note, finding.places[1].line, when);
    finding.places[1].note += when;
    if (race.excuse != Excuse::None) {
        finding.advice = adviceOn(race, kernel.language);
    }
    return finding;
}

} // namespace

void RaceReport::add(const Launch& launch, const Race& race) {
    const Kernel& kernel = *launch.kernel;
    const Space space = race.access.region->space;
    const bool acrossGroups = race.earlier.group != race.now.group;
    const FindingKind kind = race.excuse == Excuse::None         ? FindingKind::DataRace
                             : race.excuse == Excuse::HalfFenced ? FindingKind::MissingFence
                                                                 : FindingKind::BenignRace;
    const std::pair<int, int> lines = std::minmax(kernel.lines[race.now.site->line].line,
                                                  kernel.lines[race.earlier.site->line].line);
    const int since = kernel.lines[race.sinceLine].line;
    // One missing barrier shows on several arrays and lines, all between the same two barriers.
    auto cause = std::ranges::find_if(causes_, [&](const Cause& known) {
        return known.finding.kind == kind && known.space == space &&
               known.kernel == kernel.family() &&
               (known.linePairs.contains(lines) ||
                (known.acrossGroups == acrossGroups && known.intervals.contains(since)));
    });
    if (cause == causes_.end()) {
        cause =
            causes_.insert(cause, {describe(launch, race), kernel.family(), space, acrossGroups});
        cause->finding.kind = kind;
        if (onNewCause) {
            onNewCause(race, kind);
        }
    }
    cause->intervals.insert(since);
    cause->linePairs.insert(lines);
    if (kind == FindingKind::DataRace) {
        racyArrays_.insert(launch.arrayName(*race.access.site, race.access.region));
    }
}

std::vector<Finding> RaceReport::findings(FindingKind kind) const {
    std::vector<Finding> all;
    for (const Cause& cause : causes_) {
        // Where two lines race, it is no news that some of their accesses are harmless.
        const auto covers = [&](const Cause& real) {
            return real.finding.kind == FindingKind::DataRace && real.kernel == cause.kernel &&
                   std::ranges::includes(real.linePairs, cause.linePairs);
        };
        if (cause.finding.kind == kind &&
            (kind == FindingKind::DataRace || std::ranges::none_of(causes_, covers))) {
            all.push_back(cause.finding);
        }
    }
    return all;
}

} // namespace gpulab::engine
