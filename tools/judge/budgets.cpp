#include "judge/budgets.h"

#include "judge/access_advice.h"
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
                      double budget, const GpuModel& model) {
    const char* unit = memory == &Counts::global ? "sectors" : "passes";
    const auto rate = [&](const Counts& counts) {
        return fmt::format("{:.1f} {} per request, where {:.1f} would do",
                           (counts.*memory).costPerRequest(), unit,
                           (counts.*memory).leastPerRequest());
    };
    Finding finding{
        .kind = kind,
        .message =
            fmt::format("{} memory takes {}: {} times the least, and the budget is {:g}",
                        memory == &Counts::global ? "global" : "local", rate(profile.total()),
                        roughly((profile.total().*memory).excess()), budget),
        .places = heaviest(
            profile, [&](const Counts& c) { return (c.*memory).cost - (c.*memory).leastCost; },
            rate)};
    for (const LineCounts& line : profile.lines) {
        if (!finding.places.empty() && line.file == finding.places[0].file &&
            line.line == finding.places[0].line) {
            finding.advice = memory == &Counts::global ? sectorAdvice(line.wastefulGlobal, model)
                                                       : bankAdvice(line.wastefulLocal, model);
        }
    }
    return finding;
}

std::vector<SourceLocation> busiestLoads(const Profile& profile, bool withLocal) {
    const auto bytes = [=](const Counts& c) {
        return c.global.bytesLoaded + (withLocal ? c.local.bytesLoaded : 0);
    };
    return heaviest(profile, bytes, [&](const Counts& c) {
        return "loads " + bytesText(static_cast<double>(bytes(c)));
    });
}

/// The loop, or the code outside all loops, that is worst by `measure`. A good loop must not hide a
/// bad one, so each counts by itself, unless most warps make none of its `requests`. It is all of
/// the profile if that is no better.
Profile worstPart(const Profile& profile, const auto& requests, const auto& measure) {
    Profile worst{.lines = profile.lines};
    for (auto& [loop, part] : profile.parts(&LoopsOfLine::outermost)) {
        const Counts counts = part.total();
        if (requests(counts) >= profile.warps && measure(counts) > measure(worst.total())) {
            worst = std::move(part);
        }
    }
    return worst;
}

Profile worstForBanks(const Profile& profile) {
    return worstPart(
        profile, [](const Counts& c) { return c.local.requests; },
        [](const Counts& c) { return c.local.excess(); });
}

Profile worstForDivergence(const Profile& profile) {
    return worstPart(
        profile, [](const Counts& c) { return c.local.requests + c.global.requests; },
        [](const Counts& c) { return c.divergence(); });
}

double workOf(const Counts& counts) {
    return static_cast<double>(counts.global.lanes + counts.local.lanes + counts.globalAtomics +
                               counts.localAtomics + counts.floatOperations);
}

std::vector<SourceLocation> busiestLines(const Profile& profile) {
    return heaviest(profile, workOf, [&](const Counts& c) {
        return fmt::format("{:.0f}% of that work", 100 * workOf(c) / workOf(profile.total()));
    });
}

/// The innermost loop that does most. It has no lines if there is no loop.
Profile busiestLoop(const Profile& profile) {
    Profile busiest;
    for (auto& [loop, part] : profile.parts(&LoopsOfLine::innermost)) {
        if (loop != 0 && workOf(part.total()) > workOf(busiest.total())) {
            busiest = std::move(part);
        }
    }
    return busiest;
}

double loopWorkPerOperation(const Profile& profile) {
    return workOf(busiestLoop(profile).total()) / std::max(profile.operations, 1.0);
}

double collidingShare(const Counts& counts) {
    return static_cast<double>(counts.globalCollisions) /
           std::max(static_cast<double>(counts.globalAtomics), 1.0);
}

double perOperation(const Profile& profile, std::uint64_t Counts::*count) {
    return static_cast<double>(profile.total().*count) / std::max(profile.operations, 1.0);
}

std::uint64_t localAccessesOf(const Counts& counts) {
    return counts.local.lanes + counts.localAtomics;
}

double localAccessesPerOperation(const Profile& profile) {
    return static_cast<double>(localAccessesOf(profile.total())) /
           std::max(profile.operations, 1.0);
}

std::optional<double> knownGroups(const Profile& profile) {
    return profile.mostGroups != 0 ? std::optional(static_cast<double>(profile.mostGroups))
                                   : std::nullopt;
}

std::vector<SourceLocation> linesWithMost(const Profile& profile, std::uint64_t Counts::*count,
                                          const char* noun) {
    return heaviest(
        profile, [=](const Counts& c) { return c.*count; },
        [=](const Counts& c) { return counted(c.*count, noun); });
}

/// With so few lanes at work, the other counts describe no warp and would only mislead.
std::optional<Finding> checkSpread(double budget, const Profile& profile) {
    const Profile& whole = profile.whole();
    // Where a few lanes work alone, that is the place to look, even if it is not in global memory.
    const auto requestsOfFew = [](const Counts& c) {
        return c.idleFraction() > 0.5 ? c.global.requests + c.local.requests : 0;
    };
    const bool someWorkAlone = std::ranges::any_of(profile.lines, [&](const LineCounts& line) {
        return requestsOfFew(line.counts) > profile.warps;
    });
    Finding finding{
        .kind = FindingKind::SerialWork,
        .places = heaviest(
            profile,
            [&](const Counts& c) { return someWorkAlone ? requestsOfFew(c) : c.global.requests; },
            [](const Counts& c) {
                return fmt::format("{:.0f}% of lanes idle", 100 * c.idleFraction());
            })};
    if (whole.parallelism() < budget) {
        finding.message = fmt::format(
            "on case {}, the work is spread over the equal of {} work-items, and the budget is at "
            "least {:g}: {} of the {} launched did any, in {}",
            whole.caseName, roughly(whole.parallelism()), budget, whole.busyWorkItems,
            whole.workItems, counted(whole.launches, "launch"));
        if (10 * whole.repeatedWork > whole.work) {
            finding.message += fmt::format(", and {:.0f}% of it only repeats what another one does",
                                           100.0 * static_cast<double>(whole.repeatedWork) /
                                               static_cast<double>(whole.work));
        }
        return finding;
    }
    if (2 * profile.workInSmallGroups > profile.work) {
        finding.message = fmt::format("most of the work is done in groups that are too small to "
                                      "fill a warp of {}",
                                      profile.model.warpWidth);
        finding.advice = fmt::format("A group gets whole warps, and the lanes that it has no "
                                     "work-items for sit idle. Make its size a multiple of {}.",
                                     profile.model.warpWidth);
        return finding;
    }
    return std::nullopt;
}

void checkLoads(const Budgets& budgets, const Profile& profile, std::vector<Finding>& findings) {
    const Counts total = profile.total();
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
    } else if (profile.reloadedShare > budgets.maxReloaded.value_or(1)) {
        findings.push_back(
            {.kind = FindingKind::LowReuse,
             .message = fmt::format("{:.0f}% of the data that a group loads from global memory is "
                                    "loaded again, by that group or in another launch, and the "
                                    "budget is {:g}%",
                                    100 * profile.reloadedShare, 100 * *budgets.maxReloaded),
             .places = busiestLoads(profile, false),
             .advice = "Each pass over the data brings all of it from memory again. Do all that "
                       "needs a tile while the group has it."});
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
}

void checkAtomics(const Budgets& budgets, const Profile& profile, std::vector<Finding>& findings) {
    const Counts total = profile.total();
    const double atomics = perOperation(profile, &Counts::globalAtomics);
    if (const double local = perOperation(profile, &Counts::localAtomics);
        budgets.maxLocalAtomics && local > *budgets.maxLocalAtomics) {
        findings.push_back(
            {.kind = FindingKind::AtomicContention,
             .message = fmt::format("there are {} atomics in local memory for each operation of "
                                    "the job, and the budget is {:g}",
                                    roughly(local), *budgets.maxLocalAtomics),
             .places = linesWithMost(profile, &Counts::localAtomics, "atomic"),
             .advice = "Atomics on one address take turns, in local memory too. Let each work-item "
                       "combine its own values first, or combine them in a tree."});
    }
    std::string message;
    std::vector<SourceLocation> places;
    if (budgets.maxGlobalAtomics && atomics > *budgets.maxGlobalAtomics) {
        message = fmt::format("there are {} global atomics for each operation of the job, and the "
                              "budget is {:g}; {} of the {} collide within their warp",
                              roughly(atomics), *budgets.maxGlobalAtomics, total.globalCollisions,
                              total.globalAtomics);
        places = linesWithMost(profile, &Counts::globalAtomics, "atomic");
    } else if (collidingShare(total) > budgets.maxCollisions.value_or(1)) {
        message =
            fmt::format("{:.0f}% of the global atomics wait for another lane of their own warp, "
                        "on the same address, and the budget is {:g}%",
                        100 * collidingShare(total), 100 * *budgets.maxCollisions);
        places = linesWithMost(profile, &Counts::globalCollisions, "collision");
    } else {
        return;
    }
    findings.push_back(
        {.kind = FindingKind::AtomicContention, .message = message, .places = places});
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
    if (const Profile part = worstForDivergence(profile);
        part.total().divergence() > budgets.maxDivergence.value_or(1)) {
        findings.push_back(
            {.kind = FindingKind::DivergentWarps,
             .message = fmt::format("the working lanes are scattered over their warps: {:.0f}% of "
                                    "the lanes from the first of them to the last are idle, and "
                                    "the budget is {:g}%",
                                    100 * part.total().divergence(), 100 * *budgets.maxDivergence),
             .places = heaviest(
                 part, [](const Counts& c) { return c.global.gaps + c.local.gaps; },
                 [](const Counts& c) {
                     return fmt::format("{:.0f}% of those idle", 100 * c.divergence());
                 })});
    }
    if (budgets.maxWork && profile.workPerOperation() > *budgets.maxWork) {
        findings.push_back({.kind = FindingKind::ExcessWork,
                            .message = fmt::format(
                                "the kernels make {} memory accesses and floating-point operations "
                                "for each operation that the job needs, and the budget is {:g}",
                                roughly(profile.workPerOperation()), *budgets.maxWork),
                            .places = busiestLines(profile)});
    }
    if (budgets.maxLoopWork && loopWorkPerOperation(profile) > *budgets.maxLoopWork) {
        findings.push_back(
            {.kind = FindingKind::ExcessWork,
             .message = fmt::format("one loop alone makes {} memory accesses and floating-point "
                                    "operations for each operation that the job needs, and the "
                                    "budget is {:g}",
                                    roughly(loopWorkPerOperation(profile)), *budgets.maxLoopWork),
             .places = busiestLines(busiestLoop(profile))});
    }
    if (const double comparisons = perOperation(profile, &Counts::comparisons);
        budgets.maxComparisons && comparisons > *budgets.maxComparisons) {
        findings.push_back(
            {.kind = FindingKind::ExcessWork,
             .message = fmt::format("the kernels ask {} times for each operation of the job which "
                                    "of two loaded values is greater, and the budget is {:g}",
                                    roughly(comparisons), *budgets.maxComparisons),
             .places = linesWithMost(profile, &Counts::comparisons, "comparison"),
             .advice = "Comparisons take more steps for each element as the input grows. Find an "
                       "element's place from its own value."});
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

void checkCooperation(const Budgets& budgets, const Profile& profile,
                      std::vector<Finding>& findings) {
    if (const double barriers = perOperation(profile, &Counts::itemBarriers);
        budgets.maxBarriers && barriers > *budgets.maxBarriers) {
        findings.push_back(
            {.kind = FindingKind::ExcessBarriers,
             .message = fmt::format("work-items pass {} barriers for each operation of the job, "
                                    "and the budget is {:g}",
                                    roughly(barriers), *budgets.maxBarriers),
             .places = linesWithMost(profile, &Counts::itemBarriers, "wait")});
    }
    if (const double accesses = localAccessesPerOperation(profile);
        budgets.maxLocalAccesses && accesses > *budgets.maxLocalAccesses) {
        findings.push_back(
            {.kind = FindingKind::ExcessWork,
             .message = fmt::format("work-items touch local memory {} times for each operation of "
                                    "the job, and the budget is {:g}",
                                    roughly(accesses), *budgets.maxLocalAccesses),
             .places =
                 heaviest(profile, localAccessesOf,
                          [](const Counts& c) { return counted(localAccessesOf(c), "time"); }),
             .advice = "A value that passes through local memory costs a store and a load. Keep a "
                       "work-item's own values in private variables, and pass values within a "
                       "warp by shuffles."});
    }
}

void checkHost(const Budgets& budgets, const Profile& profile, std::vector<Finding>& findings) {
    // Those of the small case, which the problem's author has chosen for its number of steps.
    const Profile& whole = profile.whole();
    const HostCounts& host = profile.host;
    const std::vector<SourceLocation> file{{"host.cpp", 0}};
    if (budgets.maxWaits && static_cast<double>(whole.host.waits) > *budgets.maxWaits) {
        findings.push_back(
            {.kind = FindingKind::NeedlessWait,
             .message = fmt::format("the host waits for the device {} before it has enqueued all "
                                    "of its {}, and the budget is {:g}",
                                    counted(whole.host.waits, "time"),
                                    counted(whole.launches, "launch"), *budgets.maxWaits),
             .places = file});
    }
    if (const auto copied = static_cast<double>(whole.host.copiedBytes);
        budgets.maxCopies && copied > *budgets.maxCopies * whole.bytes) {
        findings.push_back(
            {.kind = FindingKind::NeedlessCopy,
             .message = fmt::format("on case {} the host has {} copied, and the budget is {}",
                                    whole.caseName, bytesText(copied),
                                    bytesText(*budgets.maxCopies * whole.bytes)),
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
    if (const auto serial =
            budgets.minParallelism ? checkSpread(*budgets.minParallelism, profile) : std::nullopt) {
        return {*serial};
    }
    std::vector<Finding> findings;
    if (const auto groups = knownGroups(profile);
        groups && *groups < budgets.minGroups.value_or(0)) {
        findings.push_back(
            {.kind = FindingKind::SerialWork,
             .message = fmt::format("on the largest case no launch has more than {}, and the "
                                    "budget is at least {:g}",
                                    counted(profile.mostGroups, "group"), *budgets.minGroups),
             .places = {{"host.cpp", 0}},
             .advice = "A group runs on one multiprocessor, and a GPU has dozens of them. Let the "
                       "number of groups grow with the input."});
    }
    if (budgets.maxSectorExcess && total.global.excess() > *budgets.maxSectorExcess) {
        findings.push_back(excessFinding(profile, FindingKind::UncoalescedAccess, &Counts::global,
                                         *budgets.maxSectorExcess, profile.model));
    }
    if (const Profile part = worstForBanks(profile);
        budgets.maxBankExcess && part.total().local.excess() > *budgets.maxBankExcess) {
        findings.push_back(excessFinding(part, FindingKind::BankConflict, &Counts::local,
                                         *budgets.maxBankExcess, profile.model));
    }
    checkLoads(budgets, profile, findings);
    checkAtomics(budgets, profile, findings);
    checkEffort(budgets, profile, findings);
    checkCooperation(budgets, profile, findings);
    checkHost(budgets, profile, findings);
    return findings;
}

std::vector<BudgetFigure> budgetFigures(const Budgets& budgets, const Profile& profile) {
    const Counts total = profile.total();
    const std::map<std::string_view, double> counts =
        Budgets{.maxSectorExcess = total.global.excess(),
                .maxBankExcess = worstForBanks(profile).total().local.excess(),
                .minReuse = profile.reuse(),
                .minRegisterReuse = profile.registerReuse(),
                .minLoadWidth = profile.loadWidth(),
                .maxReloaded = profile.reloadedShare,
                .maxGlobalAtomics = perOperation(profile, &Counts::globalAtomics),
                .maxLocalAtomics = perOperation(profile, &Counts::localAtomics),
                .maxCollisions = collidingShare(total),
                .minParallelism = profile.parallelism(),
                .minGroups = knownGroups(profile),
                .maxIdleLanes = total.idleFraction(),
                .maxDivergence = worstForDivergence(profile).total().divergence(),
                .maxWork = profile.workPerOperation(),
                .maxLoopWork = loopWorkPerOperation(profile),
                .maxComparisons = perOperation(profile, &Counts::comparisons),
                .maxStores = profile.storedShare(),
                .maxWaits = static_cast<double>(profile.whole().host.waits),
                .maxCopies =
                    static_cast<double>(profile.whole().host.copiedBytes) / profile.whole().bytes,
                .minOverlap = profile.host.overlap(),
                .maxBarriers = perOperation(profile, &Counts::itemBarriers),
                .maxLocalAccesses = localAccessesPerOperation(profile)}
            .byKey();
    std::vector<BudgetFigure> figures;
    for (const auto& [key, budget] : budgets.byKey()) {
        if (const auto count = counts.find(key); count != counts.end()) {
            figures.push_back({std::string(key), count->second, budget});
        }
    }
    return figures;
}

} // namespace gpulab
