// What L1 and L2 keep. No cache is simulated: hits follow from how much other data goes by between
// two uses of a sector, and DRAM's traffic from how much neighbouring groups have in common.
#pragma once

#include "result/gpu.h"
#include "result/program.h"

#include <array>
#include <list>

namespace gpulab {

constexpr std::uint64_t cacheLineBytes = 128;

/// How soon one group comes back to its data. Time is counted in the requests of one warp, since
/// the warps of a group run side by side.
class ReuseTimes {
public:
    void addFirstUseOfLine() { ++firstUses_; }
    void addReuseOfLine(std::uint64_t after) { ++lines_[classOf(after)]; }
    void addReuseOfSector(std::uint64_t after) { ++sectors_[classOf(after)]; }

    /// The share of the reuses of sectors that come too late for a cache of so many lines, in a
    /// group that runs for `duration`.
    double missedShare(double lines, std::uint64_t duration) const;

private:
    static constexpr std::size_t classes = 65;

    /// Class c has the times from 2^(c-1) to below 2^c.
    static std::size_t classOf(std::uint64_t time);

    double firstUses_ = 0;
    std::array<double, classes> lines_{}, sectors_{};
};

/// The lines of L1 that are left for each of the groups on a multiprocessor.
double l1LinesOfGroup(const Gpu& gpu, std::uint64_t localBytes, std::uint32_t groups);

/// How the groups of a launch read or write one array.
struct ArrayUse {
    const void* array = nullptr; ///< Tells it from the others.
    double arrayBytes = 0;
    bool stores = false;
    double groupBytes = 0; ///< Of the distinct sectors that a group touches, on average.
    /// The share of those that its neighbour in each dimension of the grid does not touch.
    std::array<double, 3> fresh{1, 1, 1};
    double requestedBytes = 0; ///< By the work-items of a group, each time that they ask.

    /// The distinct bytes of so many groups in a row, with dimension 0 running fastest.
    double bytesOf(double groups, const Size3& grid) const;
};

/// The distinct bytes of all arrays that so many groups in a row touch.
double footprintOf(const std::vector<ArrayUse>& uses, double groups, const Size3& grid);

struct DramTraffic {
    double loadedBytes = 0, storedBytes = 0;
};

/// L2, which keeps arrays from one launch to the next if they fit.
class L2Cache {
public:
    explicit L2Cache(double bytes) : bytes_(bytes) {}

    /// `wave` is how many groups run at once.
    DramTraffic launch(const std::vector<ArrayUse>& uses, const Size3& grid, double wave);

private:
    double bytes_;
    std::list<std::pair<const void*, double>> kept_; ///< With their bytes, the latest first.
};

} // namespace gpulab
