// What a modelled GPU would do for a kernel, counted for each source line.
#pragma once

#include "result/language.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace gpulab {

struct GpuModel {
    std::string name;
    std::uint32_t warpWidth = 0, sectorBytes = 0, banks = 0, bankBytes = 0;
    std::uint32_t maxGroupSize = 0, localBytes = 0;
    std::uint32_t maxGroupDepth = 0;   ///< The most that a group may have in its third dimension.
    std::uint32_t bufferAlignment = 0; ///< In bytes. A sub-buffer starts at a multiple of it.
    std::vector<std::string> macros;   ///< What its compiler defines, as "NAME=VALUE".

    void fields(auto& visit) {
        visit(name, warpWidth, sectorBytes, banks, bankBytes, maxGroupSize, localBytes,
              maxGroupDepth, bufferAlignment, macros);
    }
};

/// A request is one load or store by one warp. Its cost is in sectors for global memory, and in
/// passes over the banks for local memory.
struct Traffic {
    std::uint64_t requests = 0;
    std::uint64_t cost = 0;
    std::uint64_t leastCost = 0; ///< If the same bytes lay as well as they could.
    std::uint64_t loads = 0;     ///< By single work-items, as are the bytes.
    std::uint64_t bytesLoaded = 0, bytesStored = 0;
    /// Those that take part, and the idle ones that lie between two of them.
    std::uint64_t lanes = 0, gaps = 0;

    void add(const Traffic& other, double times = 1);
    Traffic without(const Traffic& part) const;
    double costPerRequest() const;
    double leastPerRequest() const;
    double excess() const; ///< Cost over least cost; 1 at best.

    /// Whether a table of counts marks it.
    bool isWasteful() const { return excess() >= 2; }

    void fields(auto& visit) {
        visit(requests, cost, leastCost, loads, bytesLoaded, bytesStored, lanes, gaps);
    }
};

struct Counts {
    Traffic global, local;
    Traffic globalStores, localStores; ///< Their part of those.
    std::uint64_t floatOperations = 0, integerOperations = 0;
    std::uint64_t comparisons = 0; ///< Of the order of two values, both just as they were loaded.
    std::uint64_t globalAtomics = 0, localAtomics = 0;
    /// Atomics that wait for another lane of their own request, on the same address.
    std::uint64_t globalCollisions = 0, localCollisions = 0;
    std::uint64_t barriers = 0;                   ///< Once for each group that passes one.
    std::uint64_t itemBarriers = 0;               ///< Once for each of that group's work-items.
    std::uint64_t activeLanes = 0, laneSlots = 0; ///< Summed over the instructions of all warps.

    void add(const Counts& other, double times = 1);
    double idleFraction() const;
    double divergence() const; ///< The gaps in its requests, over their lanes and gaps together.

    void fields(auto& visit) {
        visit(global, local, globalStores, localStores, floatOperations, integerOperations,
              comparisons, globalAtomics, localAtomics, globalCollisions, localCollisions, barriers,
              itemBarriers, activeLanes, laneSlots);
    }
};

/// The first lines of the loops that a line is in, as the source has them. 0 if it is in none.
struct LoopsOfLine {
    int outermost = 0, innermost = 0;

    void fields(auto& visit) { visit(outermost, innermost); }
};

struct LaneAccess {
    std::uint32_t lane = 0;
    std::uint64_t offset = 0; ///< In bytes, from the start of its array.
    std::uint32_t bytes = 0;

    void fields(auto& visit) { visit(lane, offset, bytes); }
};

/// One request, kept so that it can be drawn. `lanes` is empty if there was none.
struct Request {
    std::string file;
    int line = 0;
    std::string array;
    bool store = false;
    std::uint32_t cost = 0, leastCost = 0;
    std::vector<LaneAccess> lanes;
    std::uint64_t groupWidth = 0; ///< In dimension 0. It is 0 if the launch has no other dimension.

    /// Whether one with these costs should be kept in the place of this one.
    bool isMilderThan(std::uint32_t otherCost, std::uint32_t otherLeast) const {
        return lanes.empty() || otherCost - otherLeast > cost - leastCost;
    }

    void fields(auto& visit) {
        visit(file, line, array, store, cost, leastCost, lanes, groupWidth);
    }
};

/// The requests of one line, to one memory, that cost more than the least.
struct WastefulRequests {
    Request worst;
    /// Has each power of two by which the first two lanes of one of them lay apart, in bytes.
    std::uint64_t strides = 0;

    void add(const WastefulRequests& other);

    void fields(auto& visit) { visit(worst, strides); }
};

struct LineCounts {
    std::string file;
    int line = 0;
    Counts counts;
    LoopsOfLine loops;
    WastefulRequests wastefulGlobal, wastefulLocal;

    void fields(auto& visit) { visit(file, line, counts, loops, wastefulGlobal, wastefulLocal); }
};

/// The entry of `lines` for the place of `line`. The list is in the order of the places, and gets
/// an empty entry if it has none.
template <typename Line>
Line& entryForLine(std::vector<Line>& lines, const Line& line) {
    const auto placeOf = [](const Line& each) { return std::tie(each.file, each.line); };
    const auto at = std::ranges::lower_bound(lines, placeOf(line), {}, placeOf);
    const bool isThere = at != lines.end() && placeOf(*at) == placeOf(line);
    return isThere ? *at : *lines.insert(at, {line.file, line.line});
}

/// What the host code asked of its queues.
struct HostCounts {
    std::uint64_t waits = 0;       ///< For work to finish, after which it enqueued more.
    std::uint64_t copiedBytes = 0; ///< Between buffers, and to and from the host.
    /// Those to and from the host, and the part of them that nothing orders with some kernel.
    std::uint64_t uploadedBytes = 0, downloadedBytes = 0, freeUploadBytes = 0,
                  freeDownloadBytes = 0;

    double overlap() const; ///< The share of that part, in the worse direction.

    void fields(auto& visit) {
        visit(waits, copiedBytes, uploadedBytes, downloadedBytes, freeUploadBytes,
              freeDownloadBytes);
    }
};

struct Profile {
    GpuModel model;
    Language language = Language::OpenCl; ///< In whose words it is shown.
    std::string caseName;
    double operations = 0; ///< What the job needs, by the problem's own account.
    double bytes = 0;      ///< Likewise.
    HostCounts host;
    std::vector<LineCounts> lines;
    Request worstGlobal, worstLocal;
    std::uint64_t launches = 0, workItems = 0, busyWorkItems = 0;
    /// Work is global and local accesses and floating-point operations. The span is the work of
    /// each launch's busiest work-item, summed over the launches.
    std::uint64_t work = 0, span = 0;
    std::uint64_t repeatedWork = 0;      ///< Of work-items that only do what another does.
    std::uint64_t workInSmallGroups = 0; ///< Which have fewer work-items than a warp has lanes.
    std::uint64_t warps = 0;
    /// The share of the data that a group loads which it, or a later launch, loads once more. Only
    /// a run with predictions finds it.
    double reloadedShare = 0;
    std::uint64_t mostGroups = 0; ///< Of one launch at full size, or 0 if that is not known.

    /// Of a profile that is scaled up from a sample: a smaller case, of which all groups have run.
    std::shared_ptr<const Profile> wholeCase;

    const Profile& whole() const { return wholeCase ? *wholeCase : *this; }

    /// Adds the kernels' counts of groups that stand for `times` as many. The span and the launches
    /// are not multiplied.
    void add(const Profile& other, double times = 1);

    Counts total() const;
    /// The lines of each loop of that kind, as profiles of their own. The key 0 has those in none.
    std::map<int, Profile> parts(int LoopsOfLine::*kind) const;

    /// The busiest work-item decides it, and a sample may miss that, so it is of the whole case.
    double parallelism() const;
    double intensity() const;     ///< Counted floating-point operations per global byte.
    double reuse() const;         ///< The job's operations per 4 bytes loaded from global memory.
    double registerReuse() const; ///< The same, with loads from local memory counted too.
    double workPerOperation() const;
    double storedShare() const; ///< Bytes stored in global memory, over the job's bytes.
    double loadWidth() const;   ///< The mean bytes of a work-item's global load.

    void fields(auto& visit) {
        visit(lines, worstGlobal, worstLocal, launches, workItems, busyWorkItems, work, span,
              repeatedWork, workInSmallGroups, warps, reloadedShare, host);
    }
};

} // namespace gpulab
