// Measures what the sampled groups of an optimised kernel ask of a modelled GPU's units.
#pragma once

#include "engine/checks/group_memory.h"
#include "result/prediction.h"

#include <optional>

namespace gpulab::engine {

/// How a launch's groups share a multiprocessor.
struct Residency {
    Occupancy occupancy;
    std::uint64_t localBytes = 0;
    std::uint32_t registers = 0, spilledRegisters = 0;
};

/// A group's cycles if all that L1 has not got comes from L2, and if it all comes from DRAM.
struct CyclesByLevel {
    GroupCycles l2, dram;

    void add(const CyclesByLevel& other, double times);
    GroupCycles between(double dramShare) const;
};

/// Sums over some groups.
struct Measurements {
    std::vector<std::array<Usage, 3>> lines; ///< By Kernel::lines, and by LinePart.
    CyclesByLevel cycles;
    CyclesByLevel longest; ///< Of one group.
    double trips = 0, phasesWithTrips = 0;
    double lateReuseBytes = 0; ///< Loaded again after more other data than the group has of L2.

    /// By buffer, and by whether they are stores. A group's bytes are sums too.
    std::map<std::pair<std::size_t, bool>, ArrayUse> arrays;

    void add(const Measurements& other, double times);
};

class UsageMeter final : public WarpListener {
public:
    UsageMeter(const Gpu& gpu, const Kernel& kernel, const Residency& residency);

    void beginGroup(const Launch& launch) override;
    void endGroup() override;
    void runBlock(std::uint32_t warp, const Block& block) override;
    void request(std::uint32_t warp, const WarpRequest& request) override;
    void barrier() override;

    /// Those of the groups since the last call.
    Measurements take();

    /// See ArrayUse::fresh. It is known where the first group's neighbours have followed it.
    std::array<double, 3> freshShares(std::pair<std::size_t, bool> array) const;

    /// The mean cycles for which a group holds up the sector that most atomics go to, if most
    /// groups go to it, and otherwise the cycles of the busiest sector in all.
    double hottestAtomicCycles(double groups) const;

private:
    struct Warp {
        double cycles = 0;                  ///< Since the last barrier, apart from these.
        double hits = 0, misses = 0;        ///< Trips to L1, and beyond.
        std::uint64_t time = 0;             ///< See ReuseTimes.
        std::uint64_t pass = 0, passes = 0; ///< The latest, and how many the open trips have.
        std::uint32_t loop = none;
        std::uint64_t openTrips = 0, missedTrips = 0; ///< A bit for each Site::trip.
    };

    struct BlockCost {
        std::vector<std::pair<std::uint32_t, Usage>> lines;
        Usage usage;
        double cycles = 0;
    };

    struct Contention {
        double cycles = 0;
        std::uint64_t groups = 0, lastGroup = 0;
    };

    BlockCost costOf(const Block& block) const;
    double unitCycles(const WarpRequest& request, std::uint32_t passes) const;
    Usage localUsage(const WarpRequest& request) const;
    Usage globalUsage(Warp& warp, const WarpRequest& request);
    double atomicSectors(const WarpRequest& request);
    bool noteTrip(Warp& warp, const WarpRequest& request, bool misses);
    static void closeTrips(Warp& warp);
    void noteArrays();
    std::size_t numberOf(const Region& region);

    const Gpu& gpu_;
    const Kernel& kernel_;
    Residency residency_;
    std::vector<BlockCost> blockCosts_;
    Measurements sums_;
    std::vector<std::uint64_t> blockRuns_;
    std::uint64_t groupsSeen_ = 0;
    std::map<std::uint64_t, Contention> contention_; ///< By sector.
    std::vector<const Buffer*> buffers_;             ///< In the order of their first use.

    // The first group, and how its neighbours differ.
    std::optional<GroupMemory> first_;
    std::uint64_t firstNumber_ = 0;
    std::map<std::pair<std::size_t, bool>, std::array<double, 3>> fresh_;

    // Of the group.
    const Launch* launch_ = nullptr;
    std::vector<Warp> warps_;
    GroupMemory memory_;
    Usage phase_;
    CyclesByLevel cycles_;
    std::vector<double> reusedSectors_; ///< By line.
    std::vector<double> loadedBytes_;   ///< By region.
};

} // namespace gpulab::engine
