// How long work would take on a modelled GPU, and what the model has worked that out from.
// docs/prediction.md describes the model.
#pragma once

#include "result/gpu.h"

#include <array>
#include <optional>

namespace gpulab {

/// The median of the model's errors against published times, as `tools/bench/run accuracy` finds.
constexpr double modelErrorPercent = 10;

enum class Resource : std::uint8_t {
    Issue,
    Fp32,
    Fp64,
    Integer,
    Special,
    LocalMemory,
    L1,
    L2,
    Dram,
    Atomics,
    Latency,
    Launch,
    Transfers,
};
constexpr std::size_t resourceCount = static_cast<std::size_t>(Resource::Transfers) + 1;

/// Seconds for each resource.
struct ResourceTimes {
    std::array<double, resourceCount> seconds{};

    double& operator[](Resource which) { return seconds[static_cast<std::size_t>(which)]; }
    double operator[](Resource which) const { return seconds[static_cast<std::size_t>(which)]; }

    /// The one that takes longest. Local memory and L1 are one unit, so their times add up.
    Resource limiter() const;

    void fields(auto& visit) {
        for (double& each : seconds) {
            visit(each);
        }
    }
};

/// What some code asks of the hardware.
struct Usage {
    /// Instructions of whole warps: all of them, and those for each kind of arithmetic unit.
    double instructions = 0, fp32 = 0, fp64 = 0, integer = 0, special = 0;
    double localCycles = 0, l1Cycles = 0;         ///< For which it keeps that unit busy.
    double requestedSectors = 0;                  ///< Of global memory, from whichever level.
    double loadedSectors = 0;                     ///< Those that L1 has not got.
    double storedSectors = 0, partialSectors = 0; ///< The second are not written whole.
    double atomicSectors = 0;                     ///< Once more for each collision.
    double waitCycles = 0;                        ///< Summed over the warps.

    void add(const Usage& other, double times = 1);

    void fields(auto& visit) {
        visit(instructions, fp32, fp64, integer, special, localCycles, l1Cycles, requestedSectors,
              loadedSectors, storedSectors, partialSectors, atomicSectors, waitCycles);
    }
};

/// The cycles of a group that has a multiprocessor to itself.
struct GroupCycles {
    double path = 0;  ///< Of its slowest warp from barrier to barrier, if no unit were ever busy.
    double alone = 0; ///< The same, with its warps competing for the units.

    void fields(auto& visit) { visit(path, alone); }
};

/// All that the time of one launch follows from.
struct Demand {
    double groups = 0;
    Occupancy occupancy;
    Usage usage;
    double dramLoadedBytes = 0, dramStoredBytes = 0;
    double hottestAtomicCycles = 0; ///< Of the updates of one sector, which go one at a time.
    GroupCycles mean;
    double longestCycles = 0; ///< Of the slowest group that was seen.
    double tripsInPhase = 0;  ///< How often a warp waits for memory from one barrier to the next.

    void fields(auto& visit) {
        visit(groups, occupancy, usage, dramLoadedBytes, dramStoredBytes, hottestAtomicCycles, mean,
              longestCycles, tripsInPhase);
    }
};

enum class LinePart : std::uint8_t { Loads, Stores, Rest };

/// The seconds that are put down to one source line, by LinePart. An atomic counts as a store.
struct LineTime {
    std::string file;
    int line = 0;
    std::array<double, 3> seconds{};

    double total() const { return seconds[0] + seconds[1] + seconds[2]; }
    void fields(auto& visit) { visit(file, line, seconds[0], seconds[1], seconds[2]); }
};

/// The launches of one kernel. The facts are those of its longest.
struct KernelTime {
    std::string name;
    std::uint64_t launches = 0;
    double seconds = 0, longestSeconds = 0;
    std::uint64_t groupSize = 0, localBytes = 0;
    std::uint32_t registers = 0, spilledRegisters = 0; ///< Estimates, for each work-item.
    Occupancy occupancy;

    void fields(auto& visit) {
        visit(name, launches, seconds, longestSeconds, groupSize, localBytes, registers,
              spilledRegisters, occupancy);
    }
};

/// For one launch or for many.
struct Prediction {
    std::string gpu; ///< Its name.
    double seconds = 0;
    ResourceTimes alone;     ///< What each resource would take if nothing else took any time.
    double trafficBytes = 0; ///< In the sectors of global memory that the kernels ask for.
    double dramBytes = 0;    ///< The part of that which no cache serves.
    /// Whether an index or a branch has depended on data that the sampled groups had not got.
    bool guessed = false;
    std::vector<KernelTime> kernels;
    std::vector<LineTime> lines;

    // Of an exercise's job.
    std::string caseName;
    double operations = 0, bytes = 0;
    bool integerWork = false;
    double roofFraction = 0; ///< The least time that the GPU's roof allows, over `seconds`.

    /// Null for a line that has no time.
    const LineTime* lineAt(const std::string& file, int line) const;

    /// Adds work that comes after this.
    void append(const Prediction& later);

    void fields(auto& visit) {
        visit(gpu, seconds, alone, trafficBytes, dramBytes, guessed, kernels, lines);
    }
};

/// One launch of a program.
struct LaunchPrediction {
    Demand demand;
    double seconds = 0;
    Resource limiter = Resource::Launch;
    std::uint32_t registers = 0, spilledRegisters = 0;
    bool guessed = false;

    void fields(auto& visit) {
        visit(demand, seconds, limiter, registers, spilledRegisters, guessed);
    }
};

/// For JSON, such as "dram" and "local-memory".
std::string_view nameOf(Resource resource);
std::string_view nameOf(OccupancyLimit limit);

/// For sentences, such as "DRAM bandwidth".
std::string titleOf(Resource resource, Language language);

} // namespace gpulab
