#include "gpu/launch_time.h"

namespace gpulab {
namespace {

using enum Resource;

/// In the cycles of one multiprocessor.
ResourceTimes multiprocessorCycles(const Usage& usage, const Gpu& gpu) {
    const Multiprocessor& units = gpu.multiprocessor;
    const double width = gpu.model.warpWidth;
    ResourceTimes cycles;
    cycles[Issue] = usage.instructions / units.issuePerCycle;
    cycles[Fp32] = usage.fp32 * width / units.fp32Lanes;
    cycles[Fp64] = usage.fp64 * width / units.fp64Lanes;
    cycles[Integer] = usage.integer * width / units.integerLanes;
    cycles[Special] = usage.special * width / units.specialLanes;
    cycles[LocalMemory] = usage.localCycles;
    cycles[L1] = usage.l1Cycles;
    return cycles;
}

/// Every arithmetic instruction is also issued, so these never add up.
double arithmeticTime(const ResourceTimes& times) {
    return std::max({times[Issue], times[Fp32], times[Fp64], times[Integer], times[Special]});
}

double normOf(std::initializer_list<double> times, double power) {
    double sum = 0;
    for (const double time : times) {
        sum += std::pow(time, power);
    }
    return std::pow(sum, 1 / power);
}

double dramSeconds(const Demand& demand, const Gpu& gpu) {
    const auto [less, more] = std::minmax(demand.dramLoadedBytes, demand.dramStoredBytes);
    const double share =
        std::lerp(gpu.dramOneWay, gpu.dramBothWays, more > 0 ? std::sqrt(less / more) : 0);
    return (less + more) / (share * gpu.gigabytesPerSecond * 1e9);
}

double l2Sectors(const Usage& usage) {
    return usage.loadedSectors + usage.storedSectors + usage.atomicSectors;
}

/// What `usage` has of a resource, in any unit.
double amountOf(Resource resource, const Usage& usage) {
    const std::array<double, resourceCount> amounts{
        usage.instructions, usage.fp32, usage.fp64, usage.integer, usage.special, usage.localCycles,
        usage.l1Cycles, l2Sectors(usage) + usage.partialSectors,
        // The stores that together fill a sector take it to DRAM only once.
        usage.loadedSectors + usage.storedSectors - 0.875 * usage.partialSectors,
        usage.atomicSectors, usage.waitCycles};
    return amounts.at(static_cast<std::size_t>(resource));
}

} // namespace

double busyCycles(const Usage& usage, const Gpu& gpu) {
    const ResourceTimes cycles = multiprocessorCycles(usage, gpu);
    return std::max(arithmeticTime(cycles), cycles[LocalMemory] + cycles[L1]);
}

double barrierCycles(std::uint64_t warps) {
    // The same on three generations: github.com/burtscher/SyncPerformance, cuda_syncthreads.
    return 21 + 2 * static_cast<double>(warps);
}

LaunchTime timeOfLaunch(const Demand& demand, const Gpu& gpu, const Fit& fit) {
    const double cycle = 1e-9 / gpu.clockGigahertz;
    const Usage& usage = demand.usage;

    // The multiprocessor that gets a group of the last, partial round ends last.
    const double groupsOnBusiest = std::ceil(demand.groups / gpu.multiprocessors);
    ResourceTimes alone = multiprocessorCycles(usage, gpu);
    for (double& time : alone.seconds) {
        time *= groupsOnBusiest / demand.groups * cycle;
    }
    alone[L2] = cycle * std::max(l2Sectors(usage) * gpu.model.sectorBytes / gpu.l2BytesPerCycle,
                                 usage.partialSectors * fit.partialStoreCost / gpu.atomicsPerCycle);
    alone[Dram] = dramSeconds(demand, gpu);
    alone[Atomics] =
        cycle * std::max(usage.atomicSectors / gpu.atomicsPerCycle, demand.hottestAtomicCycles);
    const double resident = demand.occupancy.groups;
    const double waves = std::ceil(groupsOnBusiest / resident);
    alone[Latency] = cycle * std::max(waves * demand.mean.path, demand.longestCycles);
    alone[Launch] = gpu.launchSeconds;

    const double power = fit.overlapPower;
    const double memory = normOf({alone[L2], alone[Dram], alone[Atomics]}, power);
    const double busy =
        normOf({arithmeticTime(alone), alone[LocalMemory] + alone[L1], memory}, power);
    // A wave lasts at least as long as one group would by itself. A group that waits for memory
    // once between barriers also waits for all of its own data, in queues that grow with their use.
    const double unloaded = cycle * waves * demand.mean.alone;
    const double queued =
        memory / std::max(busy, unloaded) * memory / resident / std::max(demand.tripsInPhase, 1.0);
    const double inTurn = std::max(unloaded + queued, cycle * demand.longestCycles);
    // Both of those hold a group's own share of the busy time, which counts once.
    const double shared = std::min(busy / resident, inTurn);
    const double running = std::pow(
        std::pow(busy, power) + std::pow(inTurn, power) - std::pow(shared, power), 1 / power);
    return {gpu.launchSeconds + running, alone};
}

double secondsOfPart(const Usage& part, const Demand& demand, const LaunchTime& time) {
    double share = 0;
    double whole = 0;
    for (std::size_t i = 0; i < resourceCount; ++i) {
        const auto resource = static_cast<Resource>(i);
        const double weight = std::pow(time.alone[resource], Fit().overlapPower);
        if (const double all = amountOf(resource, demand.usage); all > 0) {
            share += weight * amountOf(resource, part) / all;
        }
        whole += weight;
    }
    return time.seconds * share / whole;
}

void addHostTime(const HostCounts& host, const Gpu& gpu, Prediction& prediction) {
    const auto overLink = [&](std::uint64_t bytes) {
        return gpu.transferSeconds(static_cast<double>(bytes));
    };
    const std::uint64_t transferred = host.uploadedBytes + host.downloadedBytes;
    const double copies =
        gpu.copySeconds(static_cast<double>(std::max(host.copiedBytes, transferred) - transferred));
    // The link has a lane in each direction, and both can run beside a kernel.
    const double beside = overLink(std::max(host.freeUploadBytes, host.freeDownloadBytes));
    const double apart = overLink(transferred - host.freeUploadBytes - host.freeDownloadBytes);
    // After a wait, the next launch finds the GPU idle, with nothing set up ahead.
    const double waits = static_cast<double>(host.waits) * gpu.launchSeconds;
    prediction.gpu = gpu.name;
    prediction.seconds = std::max(prediction.seconds, beside) + apart + copies + waits;
    prediction.alone[Transfers] += beside + apart + copies;
    prediction.alone[Launch] += waits;
}

} // namespace gpulab
