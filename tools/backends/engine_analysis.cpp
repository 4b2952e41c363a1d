#include "backends/engine_analysis.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

/// Adds one case to `analysis`, and returns whether a deeper one would show more.
bool addCase(Simulator& simulator, const Rubric& rubric, const Sizes& sizes, bool count,
             Analysis& analysis) {
    auto [latest, barrierLoopRanOnce] =
        simulator.simulate(sizes, {.count = count,
                                   .findFaults = analysis.firstFault(rubric) == nullptr,
                                   .findHostWork = !analysis.hostComputed});
    analysis.append(std::move(latest), rubric);
    return barrierLoopRanOnce;
}

/// Adds the cases with partial groups, the problem's smallest and those that it has for safety,
/// until that is decided.
void addAwkwardCases(Simulator& simulator, const JudgeContext& context, const SmallCases& cases,
                     Analysis& analysis) {
    const Rubric& rubric = context.exercise.rubric;
    const auto addIfUndecided = [&](const Sizes& sizes) {
        return !analysis.isDecided(rubric) && !sizes.empty() &&
               addCase(simulator, rubric, sizes, false, analysis);
    };
    std::ranges::for_each(cases.ragged, addIfUndecided);
    Sizes deep = cases.deep;
    for (int round = 0; round < 3 && addIfUndecided(deep); ++round) {
        deep = deeper(cases, deep);
    }
    addIfUndecided(context.problem.cases.front());
    std::ranges::for_each(context.problem.safetyCases, addIfUndecided);
}

/// Adds the smallest and the largest case that may be timed. Which one is timed depends on the
/// machine, and the verdict must not.
void addTimedCases(Simulator& simulator, const JudgeContext& context, Analysis& analysis) {
    const std::vector<Sizes>& timed = context.problem.timedCases;
    for (std::size_t i = 0; i < timed.size(); ++i) {
        const bool open = !analysis.isDecided(context.exercise.rubric) && !analysis.wrongResult;
        if (open && (i == 0 || i + 1 == timed.size())) {
            analysis.append(simulator.sample(timed[i]), context.exercise.rubric);
        }
    }
}

} // namespace

bool fitsEngine(const Instance& instance) {
    return instance.work().operations <= 5e7 && instance.work().bytes <= 2e7;
}

CasePlan planCases(Simulator& simulator, const Problem& problem) {
    CasePlan plan;
    plan.cases = chooseSmallCases(problem, [&](const Sizes& sizes) {
        auto launches = simulator.launchesFor(sizes);
        plan.kernels.merge(kernelsOf(launches));
        return launches;
    });
    if (simulator.workerHasExited()) { // Host code may well object to kernels that do nothing.
        simulator.stopWorker();
    }
    return plan;
}

Analysis analyzeAsGpu(Simulator& simulator, const JudgeContext& context, const SmallCases& cases,
                      bool safety) {
    const Rubric& rubric = context.exercise.rubric;
    Analysis analysis;
    if (safety) {
        addAwkwardCases(simulator, context, cases, analysis);
    }
    if (!analysis.endlessLoop) {
        addCase(simulator, rubric, cases.whole, true, analysis);
    }
    if (!safety || analysis.isDecided(rubric) || analysis.wrongResult || !analysis.profile) {
        return analysis;
    }
    // With no race, only atomics can tell in which order the work-items ran.
    if (!linesWithAtomics(*analysis.profile).empty()) {
        analysis.append(simulator.runBackward(cases.whole), rubric);
    }
    if (auto atomics = linesWithAtomics(*analysis.profile, false);
        !atomics.empty() && !analysis.isDecided(rubric)) {
        analysis.append(simulator.runInPairs(cases.whole, std::move(atomics)), rubric);
    }
    addTimedCases(simulator, context, analysis);
    return analysis;
}

Analysis analyzeAsDevice(Simulator& simulator, const JudgeContext& context) {
    Analysis analysis;
    const SmallCases cases = planCases(simulator, context.problem).cases;
    addAwkwardCases(simulator, context, cases, analysis);
    if (!analysis.isDecided(context.exercise.rubric)) {
        addCase(simulator, context.exercise.rubric, cases.whole, false, analysis);
    }
    addTimedCases(simulator, context, analysis);
    return analysis;
}

void coverKernels(Simulator* simulator, const KernelCases& kernels, const Rubric& rubric,
                  Analysis& analysis) {
    for (const auto& [kernel, sizes] : kernels) {
        const auto isMissing = [&, &name = kernel.first] {
            return !analysis.isDecided(rubric) &&
                   std::ranges::count(analysis.kernels, name, &KernelId::first) == 0;
        };
        if (isMissing() && simulator != nullptr) {
            analysis.append(simulator->sample(sizes), rubric);
        }
        if (isMissing()) {
            analysis.skipReason = fmt::format(
                "kernel '{}' has not been checked: it ran on the device, on case {}, but never on "
                "the engine. Launch it at small sizes too.",
                kernel.first, caseName(sizes));
        }
    }
}

} // namespace gpulab
