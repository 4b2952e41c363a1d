#include "judge/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

void applyWaivers(const Rubric& rubric, Check& check) {
    // A wrong answer or a failed build cannot be waived, since nothing after it was checked.
    if (check.stage <= Stage::Correctness) {
        return;
    }
    const auto waived = std::ranges::stable_partition(
        check.findings, [&](const Finding& finding) { return !rubric.waives(finding.kind); });
    check.warnings.insert(check.warnings.end(), waived.begin(), waived.end());
    check.findings.erase(waived.begin(), waived.end());
}

/// Fails each check that has a finding. A failed build or answer blocks the checks that did not
/// run.
void setStatuses(std::vector<Check>& checks) {
    std::optional<Stage> blocker;
    for (Check& check : checks) {
        if (!check.findings.empty()) {
            check.status = CheckStatus::Failed;
            if (check.stage <= Stage::Correctness) {
                blocker = check.stage;
            }
        } else if (check.status == CheckStatus::NotRun && blocker) {
            check.blockedBy = blocker;
            check.reason = fmt::format("{} must pass first.", nameOf(*blocker));
        }
    }
}

double pointsFor(const Check& check, const Result& result) {
    // An answer that is held for review keeps what the other stages have given it.
    const Check* correctness = result.find(Stage::Correctness);
    if (!result.passed(Stage::Correctness) &&
        (correctness == nullptr || !correctness->isPending())) {
        return 0;
    }
    // Kernels that do not make the result earn nothing for being safe or quick.
    if (check.stage > Stage::Correctness && result.has(FindingKind::HostComputed)) {
        return 0;
    }
    if (check.findings.size() == 1 && check.findings[0].kind == FindingKind::TooSlow) {
        const double share = check.figures.at(0).value / check.figures.at(0).budget;
        return std::floor(check.maxScore * share * 100) / 100;
    }
    return check.status == CheckStatus::Passed ? check.maxScore : 0;
}

} // namespace

void giveMarks(const Rubric& rubric, Result& result) {
    for (Check& check : result.checks) {
        applyWaivers(rubric, check);
    }
    setStatuses(result.checks);
    for (Check& check : result.checks) {
        check.score = pointsFor(check, result);
    }
}

} // namespace gpulab
