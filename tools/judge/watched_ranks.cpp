#include "judge/watched_ranks.h"

#include "judge/assess.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

constexpr std::size_t mostWatchedBytes = 256 << 10;

std::vector<Finding> findingsIn(const Build& build, const Instance& instance,
                                const std::vector<protocol::Fault>& faults) {
    std::vector<Finding> findings;
    for (const protocol::Fault& fault : faults) {
        findings.push_back(findingsOf(build, fault).front());
        findings.back().caseName = instance.name();
    }
    return findings;
}

} // namespace

Simulated watchRanks(const Kit& kit, const Exercise& exercise, const Problem& problem,
                     const Submission& submission) {
    const Build build(kit, exercise, submission, Build::Flavor::Watched);
    if (build.compiled().product.empty()) {
        return {.obstacle = "host.cpp does not compile with its accesses watched: " +
                            build.compiled().outcome.output.substr(0, 500)};
    }
    WorkerProcess worker(kit, build, {.limits = limitsOf(kit, exercise.rubric)});
    std::vector<Sizes> cases = problem.cases;
    cases.push_back(problem.countedCase);

    Simulated result;
    const auto waived = [&](const Finding& f) {
        return std::ranges::count(exercise.rubric.waived, f.kind) > 0;
    };
    for (const Sizes& sizes : cases) {
        const Instance instance(problem, sizes, fixedSeed, Draw::Reals);
        if (&sizes != &cases.back() && instance.bytes() > mostWatchedBytes) {
            continue;
        }
        const Run run = worker.run(instance);
        ++result.cases;
        if (std::ranges::all_of(result.findings, waived) && !run.report.unsafe.empty()) {
            result.findings = findingsIn(build, instance, run.report.unsafe);
        }
        if (run.death || run.report.exception) {
            Finding cause = assess(build, worker.limits(), instance, run).findings.front();
            if (cause.kind == Kind::Deadlock) {
                cause.advice =
                    fmt::format("In this stage no send completes before its receive has begun. MPI "
                                "treats large "
                                "messages so, and only small ones may get through without. {}",
                                adviceFor(cause));
            }
            if (cause.kind == Kind::Timeout || cause.kind == Kind::WrongResult) {
                result.obstacle =
                    fmt::format("case {} does not finish: {}.", instance.name(), cause.message);
            } else if (std::ranges::all_of(result.findings, waived)) {
                result.findings.push_back(std::move(cause));
            }
            return result;
        }
        if (const auto& seen = run.report.simulation; seen && !seen->failure.empty()) {
            return {.obstacle = "the ranks cannot be watched: " + seen->failure + "."};
        }
        if (result.shortfalls.empty()) {
            result.shortfalls = findingsIn(build, instance, run.report.inefficient);
        }
    }
    result.rulesChecked = true;
    return result;
}

} // namespace gpulab
