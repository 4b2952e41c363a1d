// What a modelled GPU would do for a kernel, counted for each source line.
#pragma once

#include "result/language.h"

#include <cstdint>
#include <string>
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

    Traffic& operator+=(const Traffic& other);
    double costPerRequest() const;
    double leastPerRequest() const;
    double excess() const; ///< Cost over least cost; 1 at best.

    void fields(auto& visit) { visit(requests, cost, leastCost, loads, bytesLoaded, bytesStored); }
};

struct Counts {
    Traffic global, local;
    std::uint64_t floatOperations = 0, integerOperations = 0;
    std::uint64_t globalAtomics = 0, localAtomics = 0;
    /// Atomics that wait for another lane of their own request, on the same address.
    std::uint64_t globalCollisions = 0, localCollisions = 0;
    std::uint64_t barriers = 0;                   ///< Once for each group that passes one.
    std::uint64_t activeLanes = 0, laneSlots = 0; ///< Summed over the instructions of all warps.

    Counts& operator+=(const Counts& other);
    double idleFraction() const;

    void fields(auto& visit) {
        visit(global, local, floatOperations, integerOperations, globalAtomics, localAtomics,
              globalCollisions, localCollisions, barriers, activeLanes, laneSlots);
    }
};

struct LineCounts {
    std::string file;
    int line = 0;
    Counts counts;

    void fields(auto& visit) { visit(file, line, counts); }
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

    void fields(auto& visit) { visit(file, line, array, store, cost, leastCost, lanes); }
};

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

    Counts total() const;
    double parallelism() const;
    double intensity() const;     ///< Counted floating-point operations per global byte.
    double reuse() const;         ///< The job's operations per 4 bytes loaded from global memory.
    double registerReuse() const; ///< The same, with loads from local memory counted too.
    double workPerOperation() const;
    double storedShare() const; ///< Bytes stored in global memory, over the job's bytes.
    double loadWidth() const;   ///< The mean bytes of a work-item's global load.

    void fields(auto& visit) {
        visit(lines, worstGlobal, worstLocal, launches, workItems, busyWorkItems, work, span, host);
    }
};

} // namespace gpulab
