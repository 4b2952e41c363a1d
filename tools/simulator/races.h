// Two work-items touch the same bytes, one of them writes, and no barrier orders them. Nothing is
// assumed about warps: code that relies on their lock step has a race.
#pragma once

#include "simulator/launch.h"

#include <set>
#include <unordered_map>

namespace gpulab::simulator {

class Races {
public:
    void beginLaunch() { shadows_.clear(); }
    void beginGroup();
    void passBarrier(const Site* barrier, bool fencesLocal, bool fencesGlobal);

    /// `item` is a work-item's number, or asyncCopy.
    void check(const Launch& launch, std::uint32_t item, const Site& site, const Access& access);
    static constexpr std::uint32_t asyncCopy = ~0U;

    std::vector<Finding> findings(bool benign) const;

    /// The names of the arrays with a race that costs marks.
    const std::set<std::string>& racyArrays() const { return racyArrays_; }

private:
    struct Touch {
        std::uint32_t epoch = 0; ///< 0 if there was none. It grows with each fence and each group.
        std::uint32_t barriers = 0;
        std::uint32_t item = 0;
        std::uint32_t site = 0;
    };

    /// Enough of one kind of access to find a conflict with any later one: two work-items of the
    /// latest epoch, since one may be the newcomer itself, and one of any earlier group.
    struct Touches {
        Touch first, latest, earlierGroup;
    };

    struct Cell {
        Touches reads, writes, atomics;
    };

    struct Shadow {
        std::size_t cellBytes = 4; ///< 1 once there has been a smaller access.
        std::vector<Cell> cells;
    };

    struct Clock {
        std::uint32_t epoch = 0, groupStart = 0;
        unsigned sinceLine = 0; ///< Of the last barrier that fenced this memory.
    };

    struct Race {
        Finding finding;
        std::string kernel;
        Space space;
        bool acrossGroups;
        std::set<std::pair<unsigned, unsigned>> linePairs;
        std::set<unsigned> intervals;
    };

    struct Conflict {
        const Launch& launch;
        const Site& site;
        const Access& access;
        Touch now, earlier;
        bool earlierWrote;
    };

    Shadow& shadowOf(const Access& access);
    void checkCell(Cell& cell, Conflict conflict);
    void report(const Conflict& conflict, const char* benignBecause);
    static Finding describe(const Conflict& conflict, bool acrossGroups);
    Clock& clockOf(const Access& access) {
        return access.region->space == Space::Local ? local_ : global_;
    }

    std::unordered_map<std::uint64_t, Shadow> shadows_;
    std::vector<std::uint64_t> localSerials_;
    Clock local_, global_;
    std::uint32_t barriers_ = 0;
    std::vector<Race> races_;
    std::set<std::string> racyArrays_;
};

} // namespace gpulab::simulator
