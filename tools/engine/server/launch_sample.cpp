#include "engine/server/launch_sample.h"

#include <numeric>

namespace gpulab::engine {
namespace {

using Groups = std::vector<std::uint64_t>;

/// After the groups that every sample has, more are run while they take so few steps in all.
constexpr std::uint64_t stepsOfFurtherGroups = 1'500'000, mostFurtherGroups = 48;

/// The first group, the middle one and the last are run too, if a group takes no more steps.
constexpr std::uint64_t stepsOfSpecialGroup = 4'000'000;

constexpr std::uint64_t outlierFactor = 8;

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

/// A group at no special place in the grid, and then the one before it in each dimension.
Groups oneAndItsNeighbours(const Size3& grid) {
    const std::array strides{std::uint64_t{1}, grid.x, grid.x * grid.y};
    std::uint64_t one = 0;
    for (std::size_t d = 0; d < strides.size(); ++d) {
        one += grid[d] > 1 ? (1 + (grid[d] - 1) / 7 * 3) * strides.at(d) : 0;
    }
    Groups groups{one};
    for (std::size_t d = 0; d < strides.size(); ++d) {
        if (grid[d] > 1) {
            groups.push_back(one - strides.at(d));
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
    std::uint64_t steps = 0;
    bool isTypical = true; ///< If not, they stand for no others.
    Profile profile;
    Measurements measurements;
};

class Sampler {
public:
    Sampler(const Gpu& gpu, const Launch& launch, std::span<const Argument> arguments,
            const CudaContext& cuda, std::uint64_t stepLimit)
        : gpu_(gpu),
          stepLimit_(stepLimit), sample_{residencyOf(gpu, *launch.kernel, launch.grid, arguments)},
          rehearsal_(launch, arguments, cuda), meter_(gpu, *launch.kernel, sample_.residency) {
        if (sample_.residency.occupancy.groups == 0) {
            sample_.failure = "a group does not fit a multiprocessor of the " + gpu.name;
        }
    }

    void runTogether(const Groups& groups, bool areTypical = true) {
        if (groups.empty() || !sample_.failure.empty()) {
            return;
        }
        Counters counters(gpu_.model, &meter_);
        const LaunchOutcome outcome =
            rehearsal_.run(groups, counters, stepLimit_ - std::min(stepLimit_, sample_.steps));
        sample_.steps += outcome.steps;
        sample_.guessed |= outcome.guessed;
        if (outcome.stopped) {
            const bool isLong = sample_.steps >= stepLimit_ || outcome.guessed;
            sample_.failure =
                isLong ? "a group takes too many steps" : "a sampled group does not end";
        }
        strata_.push_back({static_cast<double>(groups.size()), outcome.steps, areTypical,
                           counters.profile(), meter_.take()});
    }

    void runEach(const Groups& groups) {
        for (const std::uint64_t group : groups) {
            runTogether({group});
        }
    }

    std::uint64_t stepsOfShortest() const {
        return strata_.empty() ? 1
                               : std::ranges::min_element(strata_, {}, &Stratum::steps)->steps + 1;
    }

    LaunchSample scaledTo(double groups) {
        if (!sample_.failure.empty()) {
            return sample_;
        }
        setOutlierApart();
        double typical = 0;
        double others = 0;
        for (const Stratum& stratum : strata_) {
            (stratum.isTypical ? typical : others) += stratum.groups;
        }
        double left = groups - others;
        for (const Stratum& stratum : strata_) {
            double weight = 1;
            if (stratum.isTypical) {
                // It stands for whole groups, so that equal ones count exactly.
                const double share = std::round(left * stratum.groups / typical);
                weight = share / stratum.groups;
                left -= share;
                typical -= stratum.groups;
            }
            sample_.profile.add(stratum.profile, weight);
            sample_.all.add(stratum.measurements, weight);
        }
        sample_.profile.launches = 1;
        for (auto& [key, use] : sample_.all.arrays) {
            use.groupBytes /= groups;
            use.requestedBytes /= groups;
            use.fresh = meter_.freshShares(key);
        }
        sample_.hottestAtomicCycles = meter_.hottestAtomicCycles(groups);
        return sample_;
    }

private:
    /// One group that does many times as much as all the rest is most likely the only one.
    void setOutlierApart() {
        std::vector<Stratum*> typical;
        for (Stratum& stratum : strata_) {
            if (stratum.isTypical) {
                typical.push_back(&stratum);
            }
        }
        std::ranges::stable_sort(typical, std::greater(), &Stratum::steps);
        if (typical.size() > 2 && typical[0]->steps > outlierFactor * typical[1]->steps) {
            typical[0]->isTypical = false;
        }
    }

    const Gpu& gpu_;
    std::uint64_t stepLimit_;
    LaunchSample sample_;
    Rehearsal rehearsal_;
    UsageMeter meter_;
    std::vector<Stratum> strata_;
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
    const bool groupsWait = kernel.has(Operation::Poll) || kernel.has(Operation::GridBarrier);
    if (groupsWait) {
        Groups first(std::min(all, leadingGroups));
        std::iota(first.begin(), first.end(), 0);
        sampler.runTogether(first);
    } else {
        Groups taken = oneAndItsNeighbours(grid.groups);
        sampler.runEach(taken);
        const std::uint64_t stepsOfGroup = sampler.stepsOfShortest();
        Groups special;
        for (const std::uint64_t group : {std::uint64_t{0}, all / 2, all - 1}) {
            if (stepsOfGroup <= stepsOfSpecialGroup && std::ranges::count(taken, group) == 0) {
                special.push_back(taken.emplace_back(group));
            }
        }
        sampler.runTogether(special, false);
        const Groups further = spreadOver(
            all, std::min(stepsOfFurtherGroups / stepsOfGroup, mostFurtherGroups), taken);
        if (taken.size() == all) {
            sampler.runTogether(further, false);
        } else {
            sampler.runEach(further);
        }
    }
    LaunchSample sample = sampler.scaledTo(static_cast<double>(all));
    if (groupsWait) { // Those that take turns are not told apart.
        sample.all.longest = {};
    }
    sample.followsData = readsData(kernel);
    return sample;
}

} // namespace gpulab::engine
