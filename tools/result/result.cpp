#include "result/result.h"

#include "result/units.h"

#include <algorithm>

namespace gpulab {

namespace {

double stagePoints(const std::vector<Check>& checks) {
    double sum = 0;
    for (const Check& check : checks) {
        sum += check.score;
    }
    return sum;
}

} // namespace

std::string Check::name() const {
    return caseCount ? counted(*caseCount, "case") : caseName;
}

const Check* Result::privateCheck() const {
    return !checks.empty() && checks.back().visibility ? &checks.back() : nullptr;
}

bool Result::has(FindingKind kind) const {
    return std::ranges::any_of(checks, [&](const Check& check) {
        return std::ranges::count(check.findings, kind, &Finding::kind) > 0;
    });
}

std::vector<Finding> Result::findingsToFix() const {
    std::vector<Finding> all;
    for (const Stage stage :
         {Stage::Build, Stage::Safety, Stage::Correctness, Stage::Technique, Stage::Speed}) {
        const Check* check = find(stage);
        if (check == nullptr) {
            continue;
        }
        const std::vector<Finding> earlier = all;
        for (const Finding& finding : check->findings) {
            if (std::ranges::count(earlier, finding.message, &Finding::message) == 0) {
                all.push_back(finding);
            }
        }
    }
    return all;
}

const Check* Result::find(Stage stage) const {
    const auto found = std::ranges::find(checks, stage, &Check::stage);
    return found != checks.end() ? &*found : nullptr;
}

Result Result::forStudent() const {
    Result shown = *this;
    shown.seed.reset();
    shown.review.clear();
    std::erase_if(shown.checks,
                  [](const Check& check) { return check.visibility > Visibility::Visible; });
    return shown;
}

bool Result::passed(Stage stage) const {
    const Check* check = find(stage);
    return check != nullptr && check->status == CheckStatus::Passed;
}

Verdict Result::verdict() const {
    const auto any = [&](CheckStatus status) {
        return std::ranges::find(checks, status, &Check::status) != checks.end();
    };
    if (any(CheckStatus::Failed)) {
        return Verdict::Failed;
    }
    return any(CheckStatus::NotRun) ? Verdict::Incomplete : Verdict::Passed;
}

bool Result::isUnfinished() const {
    return std::ranges::any_of(checks, [](const Check& check) {
        return check.isPending() && (check.maxScore > 0 || check.visibility);
    });
}

double rateOf(const Measured& measured) {
    return 1e-9 * (measured.operations > 0 ? measured.operations : measured.bytes) /
           measured.seconds;
}

std::string rateUnitOf(const Measured& measured) {
    return measured.operations == 0 ? "GB/s" : measured.integerWork ? "GOP/s" : "GFLOP/s";
}

double Result::score() const {
    const Check* secret = privateCheck();
    if (secret != nullptr && secret->status == CheckStatus::Failed) {
        return 0;
    }
    return stagePoints(checks);
}

double Result::rowScore(const Check& check) const {
    return check.visibility ? score() - stagePoints(checks) : check.score;
}

double Result::pendingScore() const {
    double sum = 0;
    for (const Check& check : checks) {
        sum += check.isPending() ? check.maxScore : 0;
    }
    return sum;
}

std::string_view nameOf(Stage stage) {
    constexpr std::array names{"build", "correctness", "safety", "technique", "speed"};
    return names.at(static_cast<std::size_t>(stage));
}

std::string_view nameOf(CheckStatus status) {
    constexpr std::array names{"passed", "failed", "not-run"};
    return names.at(static_cast<std::size_t>(status));
}

std::string_view nameOf(Verdict verdict) {
    constexpr std::array names{"passed", "failed", "incomplete"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(Visibility visibility) {
    constexpr std::array names{"visible", "after_due_date", "after_published", "hidden"};
    return names.at(static_cast<std::size_t>(visibility));
}

std::optional<Visibility> visibilityNamed(std::string_view name) {
    for (const Visibility visibility : {Visibility::Visible, Visibility::AfterDueDate,
                                        Visibility::AfterPublished, Visibility::Hidden}) {
        if (nameOf(visibility) == name) {
            return visibility;
        }
    }
    return std::nullopt;
}

std::optional<Stage> stageNamed(std::string_view name) {
    for (const Stage stage : allStages) {
        if (nameOf(stage) == name) {
            return stage;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
