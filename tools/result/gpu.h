// The physical facts of a modelled GPU. gpu/gpus.cpp has the table of them, with their sources.
#pragma once

#include "result/profile.h"

#include <algorithm>
#include <cmath>

namespace gpulab {

/// What keeps more groups from running on a multiprocessor at once.
enum class OccupancyLimit : std::uint8_t { Warps, Groups, Registers, LocalMemory, Grid };

struct Occupancy {
    std::uint32_t groups = 0; ///< On one multiprocessor at once.
    double fraction = 0;      ///< Their warps, of the most that it can hold.
    OccupancyLimit limit = OccupancyLimit::Warps;

    void fields(auto& visit) { visit(groups, fraction, limit); }
};

/// What one group takes up while it runs.
struct GroupNeeds {
    std::uint64_t items = 0, localBytes = 0;
    std::uint32_t registers = 0; ///< Of each work-item. 0 if they are not to count.
};

struct Multiprocessor {
    std::uint32_t major = 0, minor = 0; ///< The compute capability, where it has one.
    std::uint32_t maxWarps = 0, maxGroups = 0;
    std::uint32_t localBytes = 0;
    std::uint32_t reservedBytes = 0; ///< Of local memory, for each group.
    std::uint32_t unitBytes = 0;     ///< In which a group is given local memory.
    std::uint32_t l1Bytes = 0;       ///< With the local memory, if that is taken out of it.
    bool localIsInL1 = true;

    double issuePerCycle = 0; ///< Instructions of whole warps.
    double fp32Lanes = 0, fp64Lanes = 0, integerLanes = 0, specialLanes = 0;
    double l1BytesPerCycle = 0;
    double requestCycles = 0; ///< The least that a request to L1 or local memory takes.

    /// Each scheduler has its own part of the registers, and gives them to a warp in units.
    static constexpr std::uint32_t registers = 65536, schedulers = 4, registerUnit = 256;
    static constexpr std::uint32_t mostRegistersOfItem = 255;

    /// What a group can get if its kernel asks for more than usual.
    std::uint32_t mostBytesOfGroup() const { return localBytes - reservedBytes; }

    void fields(auto& visit) {
        visit(major, minor, maxWarps, maxGroups, localBytes, reservedBytes, unitBytes, l1Bytes,
              localIsInL1, issuePerCycle, fp32Lanes, fp64Lanes, integerLanes, specialLanes,
              l1BytesPerCycle, requestCycles);
    }
};

/// In cycles, with the GPU otherwise idle.
struct Latencies {
    double local = 0, l1 = 0, l2 = 0, dram = 0;
    double group = 0; ///< For which a group that does nothing holds its place.

    void fields(auto& visit) { visit(local, l1, l2, dram, group); }
};

struct Gpu {
    std::string id, name;
    GpuModel model; ///< The counting rules and limits of its family.
    std::uint32_t multiprocessors = 0;
    double clockGigahertz = 0;     ///< The boost clock.
    double gigabytesPerSecond = 0; ///< Of DRAM, as the maker states it.
    Multiprocessor multiprocessor;

    // The rest is 0 for a GPU of which only the roof is known.
    double l2Bytes = 0; ///< What data that all multiprocessors read can use.
    double l2BytesPerCycle = 0;
    Latencies latency;
    /// The share of DRAM's bandwidth that is reached in one direction, and in both at once.
    double dramOneWay = 0, dramBothWays = 0;
    double atomicsPerCycle = 0; ///< Sectors that L2 can update.
    double launchSeconds = 0;
    double linkGigabytesPerSecond = 0; ///< To or from the host.
    double memoryGibibytes = 0;

    bool predicts() const { return l2Bytes > 0; }
    bool runsCuda() const { return multiprocessor.major >= 7; }

    std::uint32_t clockMegahertz() const {
        return static_cast<std::uint32_t>(std::lround(1e3 * clockGigahertz));
    }

    /// A multiply-add on every FP32 lane in every cycle.
    double peakGigaflops() const {
        return 2 * multiprocessor.fp32Lanes * multiprocessors * clockGigahertz;
    }

    std::uint64_t warpsOf(std::uint64_t items) const {
        return std::max<std::uint64_t>((items + model.warpWidth - 1) / model.warpWidth, 1);
    }

    Occupancy occupancy(const GroupNeeds& needs) const;

    /// The most registers that each work-item can have, if so many such groups are to fit.
    std::uint32_t registersFor(std::uint64_t items, std::uint64_t groups) const;

    /// To or from the host, and from one buffer to another.
    double transferSeconds(double bytes) const { return bytes / linkGigabytesPerSecond * 1e-9; }
    double copySeconds(double bytes) const {
        return 2 * bytes / (gigabytesPerSecond * dramBothWays) * 1e-9;
    }

    void fields(auto& visit) {
        visit(id, name, model, multiprocessors, clockGigahertz, gigabytesPerSecond, multiprocessor,
              l2Bytes, l2BytesPerCycle, latency, dramOneWay, dramBothWays, atomicsPerCycle,
              launchSeconds, linkGigabytesPerSecond, memoryGibibytes);
    }
};

} // namespace gpulab
