#include "engine/checks/usage_meter.h"

#include "gpu/launch_time.h"

#include <numeric>
#include <utility>

namespace gpulab::engine {
namespace {

/// The cycles for which L2 holds a sector for one atomic, from updates of a single address:
/// github.com/burtscher/SyncPerformance, cuda_atomicadd_scalar_v2.
constexpr double integerAtomicCycles = 1.2, floatAtomicCycles = 3.2;

/// An atomic in local memory reads and writes. One of floats is a loop around a compare-and-swap.
constexpr double passesOfLocalAtomic = 2, passesOfLocalFloatAtomic = 4;

/// L1 looks up so many lines in a cycle: github.com/RRZE-HPC/gpu-benches, gpu-strides.
constexpr double linesPerCycle = 4;

constexpr std::size_t mostContendedSectors = 1 << 16;

class Lanes {
public:
    explicit Lanes(const WarpRequest& request) {
        forEachBit(request.lanes, [&](std::uint32_t lane) {
            lanes_[count_++] = {lane, request.addresses[lane] + request.offset, request.bytes};
        });
    }

    std::span<LaneAccess> all() { return {lanes_.data(), count_}; }

private:
    std::array<LaneAccess, 64> lanes_;
    std::size_t count_ = 0;
};

} // namespace

void CyclesByLevel::add(const CyclesByLevel& other, double times) {
    for (const auto level : {&CyclesByLevel::l2, &CyclesByLevel::dram}) {
        (this->*level).path += times * (other.*level).path;
        (this->*level).alone += times * (other.*level).alone;
    }
}

GroupCycles CyclesByLevel::between(double dramShare) const {
    return {std::lerp(l2.path, dram.path, dramShare), std::lerp(l2.alone, dram.alone, dramShare)};
}

void Measurements::add(const Measurements& other, double times) {
    lines.resize(other.lines.size());
    for (std::size_t line = 0; line < lines.size(); ++line) {
        for (std::size_t part = 0; part < lines[line].size(); ++part) {
            lines[line][part].add(other.lines[line][part], times);
        }
    }
    cycles.add(other.cycles, times);
    longest = other.longest.dram.alone > longest.dram.alone ? other.longest : longest;
    trips += times * other.trips;
    phasesWithTrips += times * other.phasesWithTrips;
    lateReuseBytes += times * other.lateReuseBytes;
    for (const auto& [key, use] : other.arrays) {
        const ArrayUse before = std::exchange(arrays[key], use);
        arrays[key].groupBytes = before.groupBytes + times * use.groupBytes;
        arrays[key].requestedBytes = before.requestedBytes + times * use.requestedBytes;
    }
}

UsageMeter::UsageMeter(const Gpu& gpu, const Kernel& kernel, const Residency& residency)
    : gpu_(gpu), kernel_(kernel), residency_(residency), blockRuns_(kernel.blocks.size()),
      memory_(gpu.model.sectorBytes) {
    for (const Block& block : kernel.blocks) {
        blockCosts_.push_back(costOf(block));
    }
    sums_.lines.resize(kernel.lines.size());
}

UsageMeter::BlockCost UsageMeter::costOf(const Block& block) const {
    const Multiprocessor& units = gpu_.multiprocessor;
    double size = 0;
    for (const LineCost& line : block.costs) {
        size += line.issued.all;
    }
    // What does not fit is stored and loaded again, as far as the block has use for it.
    const double spills = std::min<double>(
        block.liveRegisters - std::min(block.liveRegisters, residency_.registers), size / 4);
    BlockCost cost;
    for (const LineCost& line : block.costs) {
        const Issued& issued = line.issued;
        const double moves = size > 0 ? 2 * spills * issued.all / size : 0;
        const Usage usage{.instructions = issued.all + moves,
                          .fp32 = issued.fp32,
                          .fp64 = issued.fp64,
                          .integer = issued.integer,
                          .special = issued.special,
                          .localCycles = issued.exchanges * units.requestCycles,
                          .l1Cycles = (issued.privateWords + moves) * units.requestCycles};
        cost.lines.emplace_back(line.line, usage);
        cost.usage.add(usage);
    }
    // A warp has one scheduler's part of the arithmetic units.
    Usage arithmetic = cost.usage;
    arithmetic.localCycles = arithmetic.l1Cycles = 0;
    cost.cycles = std::max(block.chain.cycles + block.chain.localLoads * gpu_.latency.local,
                           Multiprocessor::schedulers * busyCycles(arithmetic, gpu_));
    for (auto& [line, usage] : cost.lines) {
        usage.waitCycles =
            size > 0 ? cost.cycles * usage.instructions / cost.usage.instructions : 0;
    }
    return cost;
}

void UsageMeter::beginGroup(const Launch& launch) {
    launch_ = &launch;
    warps_.assign(launch.warpCount(), {});
    reusedSectors_.resize(kernel_.lines.size());
}

void UsageMeter::runBlock(std::uint32_t warp, const Block& block) {
    const BlockCost& cost = blockCosts_[block.id];
    ++blockRuns_[block.id];
    warps_[warp].cycles += cost.cycles;
    phase_.add(cost.usage);
}

double UsageMeter::unitCycles(const WarpRequest& request, std::uint32_t passes) const {
    const Multiprocessor& units = gpu_.multiprocessor;
    const double cycles = std::max<double>(passes, units.requestCycles);
    if (std::popcount(request.lanes) * request.bytes <= cycles * units.l1BytesPerCycle) {
        return cycles;
    }
    const double distinctBytes =
        sectorCost(Lanes(request).all(), gpu_.model).least * gpu_.model.sectorBytes;
    return std::max(cycles, distinctBytes / units.l1BytesPerCycle);
}

Usage UsageMeter::localUsage(const WarpRequest& request) const {
    if (request.site.operation != Operation::Atomic) {
        return {.localCycles = unitCycles(request, request.cost.actual)};
    }
    // Lanes with one address take turns, as lanes with one bank do.
    std::array<std::uint32_t, 64> lanesOfBank{};
    forEachBit(request.lanes, [&](std::uint32_t lane) {
        ++lanesOfBank[request.addresses[lane] / gpu_.model.bankBytes % gpu_.model.banks % 64];
    });
    const bool isMerged = request.site.isUniform && !request.site.isFloat;
    return {.localCycles = (isMerged ? 1 : std::ranges::max(lanesOfBank)) *
                           (request.site.isFloat ? passesOfLocalFloatAtomic : passesOfLocalAtomic)};
}

/// A sector is updated once for as many lanes as have different addresses in it. A compiler makes
/// one update of those that it can see to have one address, unless it would round differently.
double UsageMeter::atomicSectors(const WarpRequest& request) {
    Lanes lanes(request);
    const std::span all =
        lanes.all().first(request.site.isUniform && !request.site.isFloat ? 1 : lanes.all().size());
    std::ranges::sort(all, {}, &LaneAccess::offset);
    const std::uint64_t sectorBytes = gpu_.model.sectorBytes;
    double updates = 0;
    for (std::size_t i = 0, run = 0, longest = 0; i < all.size(); ++i) {
        run = i > 0 && all[i].offset == all[i - 1].offset ? run + 1 : 1;
        longest = std::max(longest, run);
        const std::uint64_t sector = all[i].offset / sectorBytes;
        if (i + 1 < all.size() && all[i + 1].offset / sectorBytes == sector) {
            continue;
        }
        const auto turns = static_cast<double>(std::exchange(longest, 0));
        updates += turns;
        if (contention_.size() < mostContendedSectors || contention_.contains(sector)) {
            // A region's number may differ from one run to the next, and its buffer's does not.
            Contention& contention = contention_[sector % ((1ULL << regionShift) / sectorBytes) +
                                                 (numberOf(request.region) << regionShift)];
            contention.cycles +=
                turns * (request.site.isFloat ? floatAtomicCycles : integerAtomicCycles);
            contention.groups +=
                std::exchange(contention.lastGroup, groupsSeen_ + 1) <= groupsSeen_;
        }
    }
    return updates;
}

void UsageMeter::closeTrips(Warp& warp) {
    warp.misses += std::popcount(warp.missedTrips);
    warp.hits += std::popcount(warp.openTrips & ~warp.missedTrips);
    warp.openTrips = warp.missedTrips = warp.passes = 0;
}

/// Returns whether the warp has one more miss to wait for.
bool UsageMeter::noteTrip(Warp& warp, const WarpRequest& request, bool misses) {
    const Block& block = kernel_.blocks[request.site.block];
    if (request.pass != warp.pass || block.loop != warp.loop) {
        if (block.loop != warp.loop || ++warp.passes >= block.passesInTrip) {
            closeTrips(warp);
        }
        warp.pass = request.pass;
        warp.loop = block.loop;
    }
    const std::uint64_t bit = 1ULL << request.site.trip % 64;
    const bool isNew = misses && (warp.missedTrips & bit) == 0;
    warp.openTrips |= bit;
    warp.missedTrips |= misses ? bit : 0;
    return isNew;
}

Usage UsageMeter::globalUsage(Warp& warp, const WarpRequest& request) {
    const RequestShape shape(request, gpu_.model.sectorBytes);
    // L1 has the banks of local memory. One line has no conflict among them.
    const Cost passes = shape.lineCount == 1 && request.bytes <= gpu_.model.bankBytes
                            ? Cost{1, 1}
                            : bankCost(Lanes(request).all(), request.store, gpu_.model);
    Usage usage{.l1Cycles =
                    std::max(unitCycles(request, passes.actual), shape.lineCount / linesPerCycle),
                .requestedSectors = static_cast<double>(shape.sectors)};
    // The pieces of one wide access share their sectors, and ask for each of those once.
    if (request.site.bytes > request.bytes) {
        Lanes lanes(request);
        for (LaneAccess& lane : lanes.all()) {
            lane.bytes = request.site.bytes;
        }
        usage.requestedSectors =
            request.offset == 0 ? sectorCost(lanes.all(), gpu_.model).actual : 0;
    }
    if (request.site.operation == Operation::Atomic) {
        usage.atomicSectors = atomicSectors(request);
        memory_.store(shape);
    } else if (request.store) { // It goes through to L2.
        usage.storedSectors = shape.sectors;
        usage.partialSectors = shape.partialSectors;
        memory_.store(shape);
    } else {
        const std::uint32_t fresh = memory_.load(shape, ++warp.time);
        loadedBytes_.resize(std::max<std::size_t>(loadedBytes_.size(), request.region.number + 1));
        loadedBytes_[request.region.number] += std::popcount(request.lanes) * request.bytes;
        usage.loadedSectors = request.site.isVolatile ? shape.sectors : fresh;
        reusedSectors_[request.site.line] += shape.sectors - usage.loadedSectors;
    }
    if (request.site.trip != 0 &&
        noteTrip(warp, request, usage.loadedSectors + usage.atomicSectors > 0)) {
        usage.waitCycles = gpu_.latency.l2;
    }
    return usage;
}

void UsageMeter::request(std::uint32_t warp, const WarpRequest& request) {
    Usage usage = request.region.space == Space::Local ? localUsage(request)
                                                       : globalUsage(warps_[warp], request);
    usage.instructions = 1;
    ++warps_[warp].cycles;
    phase_.add(usage);
    const LinePart part = request.store ? LinePart::Stores : LinePart::Loads;
    sums_.lines[request.site.line][static_cast<std::size_t>(part)].add(usage);
}

void UsageMeter::barrier() {
    CyclesByLevel phase;
    double trips = 0;
    std::uint64_t time = 0;
    for (Warp& warp : warps_) {
        closeTrips(warp);
        // A warp goes on with what needs no data yet, so it waits and computes partly at once.
        const auto pathWith = [&](double latency) {
            const auto [less, more] =
                std::minmax({warp.cycles, warp.hits * gpu_.latency.l1 + warp.misses * latency});
            return more > 0 ? more + less * less / more / 2 : 0;
        };
        phase.l2.path = std::max(phase.l2.path, pathWith(gpu_.latency.l2));
        phase.dram.path = std::max(phase.dram.path, pathWith(gpu_.latency.dram));
        trips = std::max(trips, warp.misses);
        time = std::max(time, warp.time);
    }
    const double busy = busyCycles(std::exchange(phase_, {}), gpu_);
    for (GroupCycles* level : {&phase.l2, &phase.dram}) {
        level->alone = std::max(level->path, busy) + barrierCycles(warps_.size());
        level->path += barrierCycles(warps_.size());
    }
    cycles_.add(phase, 1);
    sums_.trips += trips;
    sums_.phasesWithTrips += trips > 0 ? 1 : 0;
    std::ranges::fill(warps_, Warp{.time = time});
}

std::size_t UsageMeter::numberOf(const Region& region) {
    const Buffer* buffer = region.argument->buffer.get();
    const auto number =
        static_cast<std::size_t>(std::ranges::find(buffers_, buffer) - buffers_.begin());
    if (number == buffers_.size()) {
        buffers_.push_back(buffer);
    }
    return number;
}

void UsageMeter::noteArrays() {
    const std::map<GroupMemory::Use, double> bytes = memory_.bytesBeyond(nullptr);
    const auto keyOf = [&](GroupMemory::Use use) {
        return std::pair(numberOf(launch_->regions[use.first]), use.second);
    };
    for (const auto& [use, amount] : bytes) {
        const Buffer* buffer = launch_->regions[use.first].argument->buffer.get();
        ArrayUse& array = sums_.arrays[keyOf(use)];
        array.array = buffer;
        array.arrayBytes = static_cast<double>(buffer->bytes());
        array.stores = use.second;
        array.groupBytes += amount;
        array.requestedBytes += use.second ? 0 : std::exchange(loadedBytes_[use.first], 0);
    }
    const Size3& grid = launch_->grid.groups;
    const std::array strides{std::uint64_t{1}, grid.x, grid.x * grid.y};
    const std::uint64_t group = launch_->group;
    for (std::size_t d = 0; first_ && groupsSeen_ <= strides.size() && d < strides.size(); ++d) {
        if (grid[d] > 1 &&
            std::max(group, firstNumber_) - std::min(group, firstNumber_) == strides[d]) {
            std::map<GroupMemory::Use, double> beyond = memory_.bytesBeyond(&*first_);
            for (const auto& [use, amount] : bytes) {
                fresh_.try_emplace(keyOf(use), ArrayUse().fresh).first->second[d] =
                    beyond[use] / amount;
            }
        }
    }
    GroupMemory ended = std::exchange(memory_, GroupMemory(gpu_.model.sectorBytes));
    if (groupsSeen_ == 0) {
        first_ = std::move(ended);
        firstNumber_ = group;
    }
}

void UsageMeter::endGroup() {
    barrier(); // The group keeps its place until its last warp has ended.
    const double ownCycles = gpu_.latency.group - barrierCycles(1);
    cycles_.add({{ownCycles, ownCycles}, {ownCycles, ownCycles}}, 1);
    sums_.cycles.add(cycles_, 1);
    sums_.longest = cycles_.dram.alone > sums_.longest.dram.alone ? cycles_ : sums_.longest;
    cycles_ = {};

    const std::uint32_t groups = residency_.occupancy.groups;
    const std::uint64_t duration = warps_.front().time;
    const double l1Lines = l1LinesOfGroup(gpu_, residency_.localBytes, groups);
    const double missed = memory_.reuse().missedShare(l1Lines, duration);
    const double l2Lines = gpu_.l2Bytes / cacheLineBytes / gpu_.multiprocessors / groups;
    sums_.lateReuseBytes += memory_.reuse().missedShare(l1Lines + l2Lines, duration) *
                            std::reduce(reusedSectors_.begin(), reusedSectors_.end()) *
                            gpu_.model.sectorBytes;
    for (std::size_t line = 0; line < reusedSectors_.size(); ++line) {
        sums_.lines[line][static_cast<std::size_t>(LinePart::Loads)].loadedSectors +=
            missed * std::exchange(reusedSectors_[line], 0);
    }
    noteArrays();
    ++groupsSeen_;
}

Measurements UsageMeter::take() {
    for (std::size_t block = 0; block < blockRuns_.size(); ++block) {
        const auto runs = static_cast<double>(std::exchange(blockRuns_[block], 0));
        for (const auto& [line, usage] : blockCosts_[block].lines) {
            sums_.lines[line][static_cast<std::size_t>(LinePart::Rest)].add(usage, runs);
        }
    }
    return std::exchange(sums_, {.lines = decltype(sums_.lines)(kernel_.lines.size())});
}

std::array<double, 3> UsageMeter::freshShares(std::pair<std::size_t, bool> array) const {
    const auto known = fresh_.find(array);
    return known != fresh_.end() ? known->second : ArrayUse().fresh;
}

double UsageMeter::hottestAtomicCycles(double groups) const {
    double most = 0;
    for (const auto& [sector, contention] : contention_) {
        const bool isCommon = contention.groups > 1 && 2 * contention.groups > groupsSeen_;
        most = std::max(most, contention.cycles *
                                  (isCommon ? groups / static_cast<double>(groupsSeen_) : 1));
    }
    return most;
}

} // namespace gpulab::engine
