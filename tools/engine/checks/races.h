// Two work-items touch the same bytes, one of them writes, and nothing orders them. Nothing is
// assumed about warps: code that relies on their lock step has a race.
#pragma once

#include "engine/checks/hand_overs.h"
#include "engine/checks/race_report.h"

#include <unordered_set>

namespace gpulab::engine {

class Races final : public Observer {
public:
    bool watchesAccesses() const override { return true; }
    void beginLaunch() override;
    void endLaunch() override;
    void beginGroup() override;
    void endGroup() override;
    void suspendGroup() override;
    void resumeGroup() override;
    void addRegion(const Region& region) override;
    void barrier(const Site& site, Fences fences) override;
    void warpBarrier(std::uint32_t warp, std::uint64_t lanes, Fences fences) override;
    void gridBarrier() override;
    void fence(const Item& item, bool forAllGroups) override;
    void accesses(std::span<const Access> all) override;

    const RaceReport& report() const { return report_; }
    RaceReport& report() { return report_; }

private:
    struct Touch {
        std::uint32_t time; ///< 0 if there was none. It grows with each barrier and each group.
        std::uint16_t item, site;
    };

    /// Enough of one kind of access to find a conflict with any later one: two work-items that
    /// nothing orders, since one may be the newcomer itself.
    struct Touches {
        Touch first, second;
    };

    /// A Probe is an atomic that leaves the value as it was, such as an exchange that fails.
    enum Kind : std::uint8_t { Read, Guess, Probe, Write, Atomic, KindCount };

    /// The touches of a stretch of memory. A kind costs nothing until it occurs.
    struct Page {
        unsigned cellShift = 2; ///< A cell is a word, until there has been a smaller access.
        std::array<ZeroedArray<Touches>, KindCount> cells;
    };

    /// How far barriers have ordered one kind of memory.
    struct Order {
        std::uint32_t fence = 0;    ///< Since then the group has run, and met no barrier.
        std::uint32_t start = 0;    ///< What is older than this may be another group's.
        std::uint32_t earliest = 0; ///< Older touches are gone: local memory is the group's own.
        std::uint32_t fenceLine = 0;
        std::vector<std::uint32_t> warpFences;
    };

    /// What is kept of a group while it is suspended.
    struct Group {
        Order local, global;
        std::uint32_t lastBarrier = 0;
        std::map<const Region*, ZeroedArray<Page*>> localHistories;
        /// For each work-item and each lane of its warp, since when no barrier for a part of the
        /// warp has ordered the two. Empty until there has been one.
        std::vector<std::array<std::uint32_t, 32>> laneFences;
    };

    struct View {
        Page** pages = nullptr; ///< Null if nothing writes here. Each is null until it is touched.
        std::uint64_t offset = 0;
        Order* order = nullptr;
    };

    bool isConcurrent(Touch earlier, Touch now, const Order& order) const;
    bool isOrderedInGroup(Touch earlier, Touch now) const;
    bool supersedes(Touch now, Touch earlier, const Order& order) const;
    std::uint64_t groupAt(std::uint32_t time) const;
    void viewLocalMemory();
    HandOvers::Place placeOf(const Access& access) const;
    bool needNoOrder(const Access& access, Touch earlier, Kind kind) const;
    void record(Touches& touches, Touch now, Kind kind, const Order& order) const;
    void checkLanes(const Access& access);
    void checkBytes(const Access& access, std::uint64_t begin, std::uint64_t end);
    void checkCell(const Access& access, Page& page, std::size_t cell, Order& order);
    bool conflict(const Access& access, Touch earlier, Kind kind, const Order& order);
    static void refine(Page& page);

    std::deque<Page> pages_;
    std::map<const Buffer*, ZeroedArray<Page*>> histories_;
    std::vector<View> views_; ///< By region.
    Group group_;
    std::map<std::uint64_t, Group> suspended_;
    std::uint32_t time_ = 0, gridBarrier_ = 0;
    unsigned warpShift_ = 5;
    /// Each with the time at which it began or was resumed.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> groups_;

    // In CUDA, there is more that orders two accesses than isConcurrent() knows of.
    bool hasFinerOrder_ = false, hasFences_ = false, hasGroupAtomics_ = false;
    std::optional<HandOvers> handOvers_;

    std::unordered_set<std::uint64_t> reported_;
    RaceReport report_;
};

} // namespace gpulab::engine
