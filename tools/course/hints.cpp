#include "course/hints.h"

namespace gpulab {
namespace {

/// Every hint of the exercise, by how well it fits the last verdict and then in its author's order.
std::vector<ShownHint> hintsByFit(const Exercise& exercise, const ExerciseProgress& progress) {
    std::vector<ShownHint> ranked;
    const auto take = [&](std::optional<FindingKind> kind) {
        for (std::size_t i = 0; i < exercise.hints.size(); ++i) {
            if ((!kind || std::ranges::count(exercise.hints[i].kinds, *kind) > 0) &&
                std::ranges::count(ranked, i, &ShownHint::index) == 0) {
                ranked.push_back({i, kind});
            }
        }
    };
    for (const std::string& name : progress.findings) {
        if (const std::optional<FindingKind> kind = kindNamed(name)) {
            take(kind);
        }
    }
    take(std::nullopt);
    return ranked;
}

/// It keeps those that only the exercise's other language has.
std::vector<std::size_t> revealedHints(const Exercise& exercise, const ExerciseProgress& progress) {
    std::vector<std::size_t> revealed = progress.hintOrder;
    for (std::size_t i = 0; i < exercise.hints.size() && revealed.size() < progress.hintsShown;
         ++i) {
        if (std::ranges::count(revealed, i) == 0) {
            revealed.push_back(i);
        }
    }
    return revealed;
}

} // namespace

void revealNextHint(const Exercise& exercise, ExerciseProgress& progress) {
    progress.hintOrder = revealedHints(exercise, progress);
    for (const ShownHint& hint : hintsByFit(exercise, progress)) {
        if (std::ranges::count(progress.hintOrder, hint.index) == 0) {
            progress.hintOrder.push_back(hint.index);
            break;
        }
    }
    progress.hintsShown = std::max(progress.hintsShown, progress.hintOrder.size());
}

std::vector<ShownHint> shownHints(const Exercise& exercise, const ExerciseProgress& progress) {
    const std::vector<std::size_t> revealed = revealedHints(exercise, progress);
    std::vector<ShownHint> shown = hintsByFit(exercise, progress);
    std::erase_if(shown, [&](const ShownHint& hint) {
        return std::ranges::count(revealed, hint.index) == 0;
    });
    return shown;
}

} // namespace gpulab
