#include "result/result.h"

#include <algorithm>

namespace gpulab {

const Check* Result::find(Stage stage) const {
    const auto found = std::ranges::find(checks, stage, &Check::stage);
    return found != checks.end() ? &*found : nullptr;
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

double Result::score() const {
    double sum = 0;
    for (const Check& check : checks) {
        sum += check.score;
    }
    return sum;
}

double Result::pendingScore() const {
    double sum = 0;
    for (const Check& check : checks) {
        sum += check.status == CheckStatus::NotRun && !check.blockedBy ? check.maxScore : 0;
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

std::optional<Stage> stageNamed(std::string_view name) {
    for (const Stage stage : allStages) {
        if (nameOf(stage) == name) {
            return stage;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
