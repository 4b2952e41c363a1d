#include "judge/marks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

/// The share of the speed points that the measured fraction of the roof earns.
double speedShare(const Rubric& rubric, const Result& result) {
    const double fraction = result.measured ? result.measured->roofFraction.value_or(0) : 0;
    return std::min(1.0, fraction / rubric.speedTarget);
}

void waive(const Rubric& rubric, Check& check) {
    // A wrong answer or a failed build cannot be waived, since nothing after it was checked.
    if (check.stage <= Stage::Correctness) {
        return;
    }
    const auto waived = std::ranges::stable_partition(check.findings, [&](const Finding& finding) {
        return std::ranges::count(rubric.waived, finding.kind) == 0;
    });
    check.warnings.insert(check.warnings.end(), waived.begin(), waived.end());
    check.findings.erase(waived.begin(), waived.end());
}

} // namespace

void giveMarks(const Rubric& rubric, Result& result) {
    std::optional<Stage> failedGate;
    bool hostComputed = false;
    for (Check& check : result.checks) {
        if (check.stage == Stage::Speed && check.status == CheckStatus::Passed &&
            check.maxScore > 0 && check.findings.empty() && speedShare(rubric, result) < 1) {
            check.findings.push_back(
                {.kind = Kind::TooSlow,
                 .message =
                     fmt::format("it reaches {:.1f}% of the roof, and {:g}% earns all the points",
                                 100 * speedShare(rubric, result) * rubric.speedTarget,
                                 100 * rubric.speedTarget),
                 .caseName = check.name});
        }
        waive(rubric, check);
        if (!check.findings.empty()) {
            check.status = CheckStatus::Failed;
            failedGate = check.stage <= Stage::Correctness ? check.stage : failedGate;
        } else if (check.status == CheckStatus::NotRun && failedGate) {
            check.blockedBy = failedGate;
            check.reason = fmt::format("{} must pass first.", nameOf(*failedGate));
        }
        hostComputed |= std::ranges::count(check.findings, Kind::HostComputed, &Finding::kind) > 0;
    }
    for (Check& check : result.checks) {
        // Kernels that do not make the result earn nothing for being safe or quick.
        if (!result.passed(Stage::Correctness) ||
            (hostComputed && check.stage > Stage::Correctness)) {
            continue;
        }
        if (check.status == CheckStatus::Passed) {
            check.score = check.maxScore;
        } else if (check.findings.size() == 1 && check.findings[0].kind == Kind::TooSlow) {
            check.score = std::floor(check.maxScore * speedShare(rubric, result) * 100) / 100;
        }
    }
    if (Check& last = result.checks.back(); last.visibility && last.status == CheckStatus::Failed) {
        last.score = 0 - result.score();
    }
}

} // namespace gpulab
