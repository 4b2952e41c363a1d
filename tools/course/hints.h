// Which hint a student gets next, and in what order the hints so far are shown.
#pragma once

#include "course/progress.h"

namespace gpulab {

struct ShownHint {
    std::size_t index = 0;           ///< In Exercise::hints.
    std::optional<FindingKind> fits; ///< The finding of the last verdict that it helps with.
};

/// Reveals the first hint that is tied to the first thing to fix, or else to a later finding of
/// the last verdict, or else the first that is left.
void revealNextHint(const Exercise& exercise, ExerciseProgress& progress);

/// Those that have been revealed, with the ones that fit the last verdict first.
std::vector<ShownHint> shownHints(const Exercise& exercise, const ExerciseProgress& progress);

} // namespace gpulab
