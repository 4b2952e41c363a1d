// Gathers races by their cause, and words them.
#pragma once

#include "engine/runtime/observer.h"

#include <functional>
#include <map>
#include <set>

namespace gpulab::engine {

/// Why a race cannot change the result, or seldom does.
enum class Excuse : std::uint8_t { None, SameValue, OnlyAGuess, HalfFenced };

/// One of the two sides of a race.
struct Racer {
    const Site* site;
    std::uint32_t item; ///< `none` for an asynchronous copy.
    std::uint64_t group;
    bool writes;
};

struct Race {
    const Access& access; ///< The later one.
    Racer earlier, now;
    Excuse excuse;
    std::uint32_t sinceLine; ///< Of the last barrier that fenced this memory.
    bool barrierBetween;     ///< One whose flags leave this memory out.
    bool lockIsUnfenced;     ///< A lock lies between, but no fence follows its taking.
};

class RaceReport {
public:
    void add(const Launch& launch, const Race& race);

    /// If set, it is told of the first race of each cause.
    std::function<void(const Race&, FindingKind)> onNewCause;

    /// Those that are `DataRace`, `BenignRace` or `MissingFence`.
    std::vector<Finding> findings(FindingKind kind) const;

    /// The names of the arrays with a race that costs marks.
    const std::set<std::string>& racyArrays() const { return racyArrays_; }

private:
    struct Cause {
        Finding finding;
        std::string kernel;
        Space space;
        bool acrossGroups;
        std::set<std::pair<int, int>> linePairs;
        std::set<int> intervals;
    };

    std::vector<Cause> causes_;
    std::set<std::string> racyArrays_;
};

} // namespace gpulab::engine
