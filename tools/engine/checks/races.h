// Two work-items touch the same bytes, one of them writes, and no barrier orders them. Nothing is
// assumed about warps: code that relies on their lock step has a race.
#pragma once

#include "engine/checks/race_report.h"

#include <unordered_set>

namespace gpulab::engine {

class Races final : public Observer {
public:
    bool watchesAccesses() const override { return true; }
    void beginLaunch() override;
    void endLaunch() override;
    void beginGroup() override;
    void barrier(const Site& site, Fences fences) override;
    void warpBarrier(std::uint32_t warp, Fences fences) override;
    void accesses(std::span<const Access> all) override;

    const RaceReport& report() const { return report_; }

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
        std::uint32_t fence = 0;
        std::uint32_t earliest = 0; ///< Older touches are gone: local memory is the group's own.
        std::uint32_t fenceLine = 0;
        std::vector<std::uint32_t> warpFences;
    };

    struct View {
        Page** pages = nullptr; ///< Null if nothing writes here. Each is null until it is touched.
        std::uint64_t offset = 0;
        Order* order = nullptr;
    };

    bool isConcurrent(Touch earlier, Touch now, const Order& order) const;
    void record(Touches& touches, Touch now, Kind kind, const Order& order) const;
    void checkLanes(const Access& access);
    void checkBytes(const Access& access, std::uint64_t begin, std::uint64_t end);
    void checkCell(const Access& access, Page& page, std::size_t cell, Order& order);
    void conflict(const Access& access, Touch earlier, Kind kind, const Order& order);
    static void refine(Page& page);

    std::deque<Page> pages_;
    std::map<const void*, ZeroedArray<Page*>> histories_; ///< By buffer, or by local region.
    std::vector<View> views_;                             ///< By region.
    Order local_, global_;
    std::uint32_t time_ = 0, groupStart_ = 0, lastBarrier_ = 0;
    unsigned warpShift_ = 5;
    std::vector<std::pair<std::uint32_t, std::uint64_t>> groups_; ///< Each with its first time.
    std::unordered_set<std::uint64_t> reported_;
    RaceReport report_;
};

} // namespace gpulab::engine
