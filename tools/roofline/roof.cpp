#include "roofline/roof.h"

#include "result/units.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

std::string whyAbove(const Point& point, const Placement& placement, const Roof& roof) {
    if (point.isPredicted()) {
        return fmt::format("{} is above the roof: it does less than the plain algorithm, or its "
                           "data stays in L2 from one launch to the next.",
                           point.label);
    }
    if (placement.computeBound) {
        return fmt::format("{} is above the compute ceiling. Either it does fewer operations than "
                           "the plain algorithm, or the device was slower when its roof was "
                           "measured: `gpulab roofline --measure` measures again.",
                           point.label);
    }
    return fmt::format("{} is above the memory ceiling. That ceiling is for two reads and a write "
                       "far beyond the caches; part of these {} may have stayed in a cache{}.",
                       point.label, bytesText(point.bytes),
                       roof.driver.empty() ? "" : ", or the roof was measured on a busy machine");
}

} // namespace

const Ceiling* Roof::find(const std::string& id) const {
    const auto found = std::ranges::find(ceilings, id, &Ceiling::id);
    return found != ceilings.end() ? &*found : nullptr;
}

double Roof::peak() const {
    return find(ceilings::fp32)->rate;
}

double Roof::bandwidth() const {
    return find(ceilings::memory)->rate;
}

Roof statedRoof(const std::string& name, double peakGflops, double bandwidthGBs) {
    for (const double rate : {peakGflops, bandwidthGBs}) {
        if (!(rate >= 1e-3 && rate <= 1e9)) {
            throw UsageError(
                fmt::format("a roof needs a peak in GFLOP/s and a bandwidth in GB/s, each from "
                            "0.001 to 1e9, but got {} and {}",
                            peakGflops, bandwidthGBs));
        }
    }
    return {.name = name,
            .ceilings = {
                {ceilings::fp32, "FP32 FMA", CeilingKind::Compute, peakGflops, "stated"},
                {ceilings::memory, "Main memory", CeilingKind::Bandwidth, bandwidthGBs, "stated"}}};
}

Roof nominalRoof(const Gpu& gpu) {
    Roof roof = statedRoof(gpu.name, gpu.peakGigaflops(), gpu.gigabytesPerSecond);
    if (!gpu.predicts()) {
        return roof;
    }
    const Multiprocessor& each = gpu.multiprocessor;
    const double cycles = gpu.multiprocessors * gpu.clockGigahertz;
    const auto add = [&](const char* id, const char* label, CeilingKind kind, double rate) {
        roof.ceilings.push_back({id, label, kind, rate, "stated"});
    };
    add(ceilings::int32, "32-bit integers", CeilingKind::Compute, 2 * each.integerLanes * cycles);
    add(ceilings::fp64, "FP64 FMA", CeilingKind::Compute, 2 * each.fp64Lanes * cycles);
    add("cache-1", "L1 cache", CeilingKind::Bandwidth, each.l1BytesPerCycle * cycles);
    add("cache-2", "L2 cache", CeilingKind::Bandwidth, gpu.l2BytesPerCycle * gpu.clockGigahertz);
    add(ceilings::transfer, "Host transfer", CeilingKind::Bandwidth, gpu.linkGigabytesPerSecond);
    return roof;
}

double peakFromCores(double cores, double clockGigahertz) {
    return 2 * cores * clockGigahertz;
}

Placement place(const Point& point, const Roof& roof) {
    const Ceiling* integer = point.integer ? roof.find(ceilings::int32) : nullptr;
    const double peak = integer != nullptr ? integer->rate : roof.peak();
    Placement placement{.intensity = point.operations / point.bytes,
                        .computeSeconds = point.operations / (peak * 1e9),
                        .memorySeconds = point.bytes / (roof.bandwidth() * 1e9)};
    placement.leastSeconds = std::max(placement.computeSeconds, placement.memorySeconds);
    placement.attainable = point.operations / placement.leastSeconds * 1e-9;
    placement.computeBound = placement.computeSeconds > placement.memorySeconds;
    if (point.seconds > 0) {
        placement.rate = point.operations / point.seconds * 1e-9;
        placement.gigabytesPerSecond = point.bytes / point.seconds * 1e-9;
        placement.fraction = placement.leastSeconds / point.seconds;
    }
    if (placement.fraction > 1) {
        placement.note = whyAbove(point, placement, roof);
    }
    return placement;
}

const Ceiling* ceilingThatExplains(const Point& point, const Roof& roof) {
    const double rate = point.seconds > 0 ? point.shownBytes() / point.seconds * 1e-9 : 0;
    const Ceiling* lowest = nullptr;
    for (const Ceiling& ceiling : roof.ceilings) {
        // Each request passes L1, whichever level serves it, and only the model can say which does.
        const bool applies =
            point.isPredicted() ? ceiling.id == "cache-1" : ceiling.id.starts_with("cache-");
        if (applies && rate > roof.bandwidth() && ceiling.rate >= rate &&
            (lowest == nullptr || ceiling.rate < lowest->rate)) {
            lowest = &ceiling;
        }
    }
    const Ceiling* integer = point.integer ? roof.find(ceilings::int32) : nullptr;
    const bool isBoundByIt = integer != nullptr && integer->rate != roof.peak() &&
                             point.operations / point.shownBytes() * roof.bandwidth() >
                                 std::min(integer->rate, roof.peak());
    return lowest == nullptr && isBoundByIt ? integer : lowest;
}

std::vector<SweepPoint> cacheLevels(const std::vector<SweepPoint>& sweep, double memoryRate) {
    std::vector<SweepPoint> levels;
    for (std::size_t first = 0, end = 0; first < sweep.size(); first = end) {
        double best = sweep[first].rate;
        for (end = first + 1; end < sweep.size() && sweep[end].rate > 0.87 * best; ++end) {
            best = std::max(best, sweep[end].rate);
        }
        // One point alone is a slope between two levels, and a stretch that never ends is memory.
        if (end - first < 2 || end == sweep.size() || best < 1.5 * memoryRate) {
            continue;
        }
        if (!levels.empty() && best > 0.87 * levels.back().rate) {
            levels.back() = {sweep[end - 1].bytes, std::max(best, levels.back().rate)};
        } else {
            levels.push_back({sweep[end - 1].bytes, best});
        }
    }
    return levels;
}

} // namespace gpulab
