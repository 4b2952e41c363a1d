#include "judge/budgets.h"

#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

/// The lines that carry most of `weight`: the heaviest, and the next if it has half as much.
std::vector<SourceLocation> heaviest(const Profile& profile, const auto& weight, const auto& note) {
    std::vector<LineCounts> lines = profile.lines;
    const auto weightOf = [&](const LineCounts& line) { return weight(line.counts); };
    std::ranges::stable_sort(lines, std::greater(), weightOf);
    std::vector<SourceLocation> places;
    for (const LineCounts& line : lines) {
        if (places.size() < 2 && weightOf(line) > 0 && 2 * weightOf(line) >= weightOf(lines[0])) {
            places.push_back({line.file, line.line, note(line.counts)});
        }
    }
    return places;
}

Finding excessFinding(const Profile& profile, FindingKind kind, Traffic Counts::*memory,
                      double budget) {
    const char* unit = memory == &Counts::global ? "sectors" : "passes";
    const auto rate = [&](const Counts& counts) {
        return fmt::format("{:.1f} {} per request, where {:.1f} would do",
                           (counts.*memory).costPerRequest(), unit,
                           (counts.*memory).leastPerRequest());
    };
    return {.kind = kind,
            .message =
                fmt::format("{} memory takes {}: {} times the least, and the budget is {:g}",
                            memory == &Counts::global ? "global" : "local", rate(profile.total()),
                            roughly((profile.total().*memory).excess()), budget),
            .places = heaviest(
                profile, [&](const Counts& c) { return (c.*memory).cost - (c.*memory).leastCost; },
                rate)};
}

std::vector<SourceLocation> busiestLoads(const Profile& profile, bool withLocal) {
    const auto bytes = [=](const Counts& c) {
        return c.global.bytesLoaded + (withLocal ? c.local.bytesLoaded : 0);
    };
    return heaviest(profile, bytes, [&](const Counts& c) {
        return "loads " + bytesText(static_cast<double>(bytes(c)));
    });
}

void checkEffort(const Budgets& budgets, const Profile& profile, std::vector<Finding>& findings) {
    if (const double idle = profile.total().idleFraction();
        idle > budgets.maxIdleLanes.value_or(1)) {
        findings.push_back(
            {.kind = FindingKind::DivergentWarps,
             .message = fmt::format(
                 "{:.0f}% of the lanes are idle while their warp runs, and the budget is {:g}%",
                 100 * idle, 100 * *budgets.maxIdleLanes),
             .places = heaviest(
                 profile, [](const Counts& c) { return c.laneSlots - c.activeLanes; },
                 [](const Counts& c) {
                     return fmt::format("{:.0f}% of lanes idle", 100 * c.idleFraction());
                 })});
    }
    if (budgets.maxWork && profile.workPerOperation() > *budgets.maxWork) {
        findings.push_back({.kind = FindingKind::ExcessWork,
                            .message = fmt::format(
                                "the kernels make {} memory accesses and floating-point operations "
                                "for each operation that the job needs, and the budget is {:g}",
                                roughly(profile.workPerOperation()), *budgets.maxWork),
                            .places = busiestLoads(profile, true)});
    }
    if (budgets.maxStores && profile.storedShare() > *budgets.maxStores) {
        findings.push_back(
            {.kind = FindingKind::ExcessStores,
             .message =
                 fmt::format("the kernels write {} to global memory, which is {} times the job's "
                             "inputs and outputs, and the budget is {:g}",
                             bytesText(static_cast<double>(profile.total().global.bytesStored)),
                             roughly(profile.storedShare()), *budgets.maxStores),
             .places = heaviest(
                 profile, [](const Counts& c) { return c.global.bytesStored; },
                 [](const Counts& c) {
                     return "stores " + bytesText(static_cast<double>(c.global.bytesStored));
                 })});
    }
}

void checkHost(const Budgets& budgets, const Profile& profile, std::vector<Finding>& findings) {
    const HostCounts& host = profile.host;
    const std::vector<SourceLocation> file{{"host.cpp", 0}};
    if (budgets.maxWaits && static_cast<double>(host.waits) > *budgets.maxWaits) {
        findings.push_back(
            {.kind = FindingKind::NeedlessWait,
             .message = fmt::format("the host waits for the device {} before it has enqueued all "
                                    "of its {}, and the budget is {:g}",
                                    counted(host.waits, "time"),
                                    counted(profile.launches, "launch"), *budgets.maxWaits),
             .places = file});
    }
    if (const auto copied = static_cast<double>(host.copiedBytes);
        budgets.maxCopies && copied > *budgets.maxCopies * profile.bytes) {
        findings.push_back(
            {.kind = FindingKind::NeedlessCopy,
             .message =
                 fmt::format("the host has {} copied, and the budget is {}", bytesText(copied),
                             bytesText(*budgets.maxCopies * profile.bytes)),
             .places = file,
             .advice = "A copy reads and writes every element once more. Leave the data where it "
                       "is, and change which buffer a kernel is given."});
    }
    if (host.overlap() < budgets.minOverlap.value_or(0)) {
        findings.push_back(
            {.kind = FindingKind::NoOverlap,
             .message = fmt::format("{} of the {} uploaded and {} of the {} downloaded may travel "
                                    "while a kernel runs, and the budget is at least {:g}% of each",
                                    bytesText(static_cast<double>(host.freeUploadBytes)),
                                    bytesText(static_cast<double>(host.uploadedBytes)),
                                    bytesText(static_cast<double>(host.freeDownloadBytes)),
                                    bytesText(static_cast<double>(host.downloadedBytes)),
                                    100 * *budgets.minOverlap),
             .places = file});
    }
}

} // namespace

std::vector<Finding> checkBudgets(const Budgets& budgets, const Profile& profile) {
    const Counts total = profile.total();
    // With nearly one lane at work, the other counts describe no warp and would only mislead.
    if (budgets.minParallelism && profile.parallelism() < *budgets.minParallelism) {
        return {{.kind = FindingKind::SerialWork,
                 .message = fmt::format(
                     "the work is spread over the equal of {} work-items, and the budget "
                     "is at least {:g}: {} of the {} launched did any, in {}",
                     roughly(profile.parallelism()), *budgets.minParallelism, profile.busyWorkItems,
                     profile.workItems, counted(profile.launches, "launch")),
                 .places = heaviest(
                     profile, [](const Counts& c) { return c.global.requests; },
                     [](const Counts& c) {
                         return fmt::format("{:.0f}% of lanes idle", 100 * c.idleFraction());
                     })}};
    }
    std::vector<Finding> findings;
    if (budgets.maxSectorExcess && total.global.excess() > *budgets.maxSectorExcess) {
        findings.push_back(excessFinding(profile, FindingKind::UncoalescedAccess, &Counts::global,
                                         *budgets.maxSectorExcess));
    }
    if (budgets.maxBankExcess && total.local.excess() > *budgets.maxBankExcess) {
        findings.push_back(excessFinding(profile, FindingKind::BankConflict, &Counts::local,
                                         *budgets.maxBankExcess));
    }
    const auto lowReuse = [&](double reuse, double budget, bool withLocal) {
        findings.push_back({.kind = FindingKind::LowReuse,
                            .message = fmt::format(
                                "each value loaded from {} memory serves {} operations, and "
                                "the budget is at least {:g}",
                                withLocal ? "global or local" : "global", roughly(reuse), budget),
                            .places = busiestLoads(profile, withLocal)});
    };
    const bool loads = total.global.loads > 0; // Images and constant memory are not counted.
    if (loads && budgets.minReuse && profile.reuse() < *budgets.minReuse) {
        lowReuse(profile.reuse(), *budgets.minReuse, false);
    } else if (loads && budgets.minRegisterReuse &&
               profile.registerReuse() < *budgets.minRegisterReuse) {
        lowReuse(profile.registerReuse(), *budgets.minRegisterReuse, true);
    }
    if (loads && budgets.minLoadWidth && profile.loadWidth() < *budgets.minLoadWidth) {
        findings.push_back(
            {.kind = FindingKind::NarrowAccess,
             .message = fmt::format("a load from global memory fetches {} bytes on average, and "
                                    "the budget is at least {:g}",
                                    roughly(profile.loadWidth()), *budgets.minLoadWidth),
             .places = heaviest(
                 profile, [](const Counts& c) { return c.global.loads; },
                 [](const Counts& c) { return counted(c.global.loads, "load"); })});
    }
    const double atomics =
        static_cast<double>(total.globalAtomics) / std::max(profile.operations, 1.0);
    if (budgets.maxGlobalAtomics && atomics > *budgets.maxGlobalAtomics) {
        findings.push_back(
            {.kind = FindingKind::AtomicContention,
             .message =
                 fmt::format("there are {} global atomics for each operation of the job, and "
                             "the budget is {:g}; {} of the {} collide within their warp",
                             roughly(atomics), *budgets.maxGlobalAtomics, total.globalCollisions,
                             total.globalAtomics),
             .places = heaviest(
                 profile, [](const Counts& c) { return c.globalAtomics; },
                 [](const Counts& c) { return counted(c.globalAtomics, "atomic"); })});
    }
    checkEffort(budgets, profile, findings);
    checkHost(budgets, profile, findings);
    return findings;
}

} // namespace gpulab
