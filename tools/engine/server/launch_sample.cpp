#include "engine/server/launch_sample.h"

#include <numeric>

namespace gpulab::engine {
namespace {

using Groups = std::vector<std::uint64_t>;

/// After the groups that every sample has, more are run while they take so few steps in all.
constexpr std::uint64_t stepsOfFurtherGroups = 1'500'000, mostFurtherGroups = 48;

/// A kernel's first and last group are run if each takes no more.
constexpr std::uint64_t stepsOfEndGroup = 4'000'000;

/// Groups that wait for earlier ones can only be sampled from the start.
constexpr std::uint64_t leadingGroups = 16;

Residency residencyOf(const Gpu& gpu, const Kernel& kernel, const Grid& grid,
                      std::span<const Argument> arguments) {
    Residency residency{.localBytes = kernel.signature.localBytes + grid.dynamicLocalBytes};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (kernel.signature.parameters[i].kind == ParameterKind::Local) {
            residency.localBytes += arguments[i].bytes;
        }
    }
    const std::uint64_t items = grid.groupSize.volume();
    std::tie(residency.registers, residency.spilledRegisters) = registersOf(kernel, gpu, items);
    Occupancy& occupancy = residency.occupancy =
        gpu.occupancy({items, residency.localBytes, residency.registers});
    const std::uint64_t onBusiest = (grid.groups.volume() - 1) / gpu.multiprocessors + 1;
    if (onBusiest < occupancy.groups) {
        occupancy = {static_cast<std::uint32_t>(onBusiest),
                     occupancy.fraction * static_cast<double>(onBusiest) / occupancy.groups,
                     OccupancyLimit::Grid};
    }
    return residency;
}

/// The group in the middle of the grid, and then the one before it in each dimension.
Groups middleAndNeighbours(const Size3& grid) {
    const std::array strides{std::uint64_t{1}, grid.x, grid.x * grid.y};
    Groups groups{grid.x / 2 + grid.y / 2 * strides[1] + grid.z / 2 * strides[2]};
    for (std::size_t d = 0; d < strides.size(); ++d) {
        if (grid[d] > 1) {
            groups.push_back(groups.front() - strides.at(d));
        }
    }
    return groups;
}

/// Up to `count` groups that are not `taken` yet, and then are. Steps of the golden ratio fall
/// evenly over the grid, and in step with no pattern in it.
Groups spreadOver(std::uint64_t all, std::uint64_t count, Groups& taken) {
    const bool takesAll = all <= taken.size() + count;
    Groups groups;
    for (std::uint64_t i = 0; groups.size() < count && i < (takesAll ? all : 8 * count); ++i) {
        const double place = std::fmod(0.3 + 0.6180339887498949 * static_cast<double>(i), 1.0);
        const std::uint64_t group =
            takesAll
                ? i
                : std::min(static_cast<std::uint64_t>(place * static_cast<double>(all)), all - 1);
        if (std::ranges::count(taken, group) == 0) {
            groups.push_back(group);
            taken.push_back(group);
        }
    }
    return groups;
}

/// Some groups, and what they have shown.
struct Stratum {
    double groups = 0;
    Profile profile;
    Measurements measurements;
};

class Sampler {
public:
    Sampler(const Gpu& gpu, const Launch& launch, std::span<const Argument> arguments,
            const CudaContext& cuda, std::uint64_t stepLimit)
        : gpu_(gpu),
          stepLimit_(stepLimit), sample_{residencyOf(gpu, *launch.kernel, launch.grid, arguments)},
          rehearsal_(launch, arguments, cuda) {
        if (sample_.residency.occupancy.groups == 0) {
            sample_.failure = "a group does not fit a multiprocessor of the " + gpu.name;
        }
        meter_.emplace(gpu, *launch.kernel, sample_.residency);
    }

    std::uint64_t steps() const { return sample_.steps; }

    void run(const Groups& groups, Stratum& stratum) {
        if (groups.empty() || !sample_.failure.empty()) {
            return;
        }
        Counters counters(gpu_.model, &*meter_);
        const LaunchOutcome outcome =
            rehearsal_.run(groups, counters, stepLimit_ - std::min(stepLimit_, sample_.steps));
        sample_.steps += outcome.steps;
        sample_.guessed |= outcome.guessed;
        if (outcome.stopped) {
            sample_.failure = sample_.steps >= stepLimit_ ? "a group takes too many steps"
                                                          : "a sampled group does not end";
        }
        stratum.groups += static_cast<double>(groups.size());
        stratum.profile.add(counters.profile());
        stratum.measurements.add(meter_->take(), 1);
    }

    /// The `ends` stand for themselves alone, and `inner` for all the others.
    LaunchSample scaled(double groups, const Stratum& inner, const Stratum& ends) {
        if (!sample_.failure.empty()) {
            return sample_;
        }
        const double weight = (groups - ends.groups) / inner.groups;
        sample_.profile.add(inner.profile, weight);
        sample_.profile.add(ends.profile);
        sample_.profile.launches = 1;
        sample_.all.add(inner.measurements, weight);
        if (ends.groups > 0) {
            sample_.all.add(ends.measurements, 1);
        }
        for (auto& [key, use] : sample_.all.arrays) {
            use.groupBytes /= groups;
            use.fresh = meter_->freshShares(key);
        }
        sample_.hottestAtomicCycles = meter_->hottestAtomicCycles(groups);
        return sample_;
    }

private:
    const Gpu& gpu_;
    std::uint64_t stepLimit_;
    LaunchSample sample_;
    Rehearsal rehearsal_;
    std::optional<UsageMeter> meter_;
};

bool readsData(const Kernel& kernel) {
    return std::ranges::any_of(kernel.sites, [](const Site& site) {
        return site.operation == Operation::AsyncCopy || site.operation == Operation::ReadImage ||
               (!site.isDry && site.isCounted && site.operation != Operation::Store);
    });
}

} // namespace

std::pair<std::uint32_t, std::uint32_t> registersOf(const Kernel& kernel, const Gpu& gpu,
                                                    std::uint64_t items) {
    // A compiler that is told no size may take more than the launch has room for, and then the
    // launch fails. An estimate is no ground for that, so it is held to what fits.
    const KernelSignature& signature = kernel.signature;
    const std::uint32_t most =
        std::max(gpu.registersFor(std::max(items, signature.largestGroup),
                                  std::clamp<std::uint64_t>(signature.leastGroups, 1,
                                                            gpu.multiprocessor.maxGroups)),
                 16U);
    const std::uint32_t needed =
        std::ranges::max(kernel.blocks, {}, &Block::liveRegisters).liveRegisters;
    return {std::min(kernel.registers, most), needed - std::min(needed, most)};
}

LaunchSample sampleLaunch(const Gpu& gpu, const Kernel& kernel, const Grid& grid,
                          std::span<const Argument> arguments, const CudaContext& cuda,
                          std::uint64_t stepLimit) {
    const std::uint64_t all = grid.groups.volume();
    Sampler sampler(gpu, {.kernel = &kernel, .grid = grid, .warpWidth = gpu.model.warpWidth},
                    arguments, cuda, stepLimit);
    Stratum inner;
    Stratum ends;
    if (kernel.has(Operation::Poll) || kernel.has(Operation::GridBarrier)) {
        Groups first(std::min(all, leadingGroups));
        std::iota(first.begin(), first.end(), 0);
        sampler.run(first, inner);
        inner.measurements.longest = {}; // Those that take turns are not told apart.
    } else {
        Groups taken = middleAndNeighbours(grid.groups);
        sampler.run(taken, inner);
        const std::uint64_t stepsOfGroup = sampler.steps() / taken.size() + 1;
        Groups outermost;
        for (const std::uint64_t end : {std::uint64_t{0}, all - 1}) {
            if (stepsOfGroup <= stepsOfEndGroup && std::ranges::count(taken, end) == 0) {
                outermost.push_back(taken.emplace_back(end));
            }
        }
        sampler.run(outermost, ends);
        const std::uint64_t further =
            std::min(stepsOfFurtherGroups / stepsOfGroup, mostFurtherGroups);
        sampler.run(spreadOver(all, further, taken), inner);
    }
    LaunchSample sample = sampler.scaled(static_cast<double>(all), inner, ends);
    sample.followsData = readsData(kernel);
    return sample;
}

} // namespace gpulab::engine
