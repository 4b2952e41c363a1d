#include "report/course_view.h"
#include "result/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

Tone toneOf(State state) {
    switch (state) {
    case State::New:
        return Tone::Faint;
    case State::Passed:
        return Tone::Good;
    case State::Failed:
        return Tone::Bad;
    default:
        return Tone::Caution;
    }
}

} // namespace

std::string courseText(const Course& course, const Progress& progress, const Style& style) {
    std::size_t width = 0;
    for (const Exercise& exercise : course.exercises) {
        width = std::max(width, exercise.id.size());
    }
    const Exercise* next = nextExercise(course, progress);
    std::string text = style.paint(Tone::Strong, oneLine(course.title)) + "\n";
    std::string unit;
    double earned = 0;
    double possible = 0;
    for (const Exercise& exercise : course.exercises) {
        if (unit != exercise.unit) {
            unit = exercise.unit;
            text += "\n" + unit + "\n";
        }
        const State state = stateOf(exercise, progress);
        const double score = state == State::New ? 0 : progress.at(exercise.id).score;
        text += fmt::format(
            "{} {:{}}  {}  {:>4} / {:<3g} {}{}{}\n", &exercise == next ? '>' : ' ', exercise.id,
            width, style.paint(toneOf(state), fmt::format("{:10}", nameOf(state))),
            state == State::New ? "-" : fmt::format("{:g}", score), exercise.rubric.maxScore(),
            oneLine(inWordsOf(exercise.language(), exercise.title)),
            exercise.weight == 1 ? "" : fmt::format(" (weight {:g})", exercise.weight),
            exercise.byHand.empty()
                ? ""
                : fmt::format(" (and {:g} by hand)", pointsOf(exercise.byHand)));
        earned += exercise.weight * score;
        possible += exercise.weight * exercise.rubric.maxScore();
    }
    text += fmt::format("\n{:g} of {:g} points. ", earned, possible);
    if (next == nullptr) {
        return text + "Nothing is left to do.\n";
    }
    return text +
           fmt::format("Next: read exercises/{0}/{1}/README.md, then run `gpulab watch {1}`.\n",
                       next->unit, next->id);
}

std::string hintsText(const Exercise& exercise, const std::vector<ShownHint>& shown,
                      const Style& style) {
    if (exercise.hints.empty()) {
        return exercise.id + " has no hints.\n";
    }
    std::string text;
    const std::size_t total = exercise.hints.size();
    for (const auto& [index, fits] : shown) {
        text += style.paint(Tone::Strong, fmt::format("Hint {} of {}", index + 1, total)) +
                (fits ? fmt::format(", for the {} in your last check", nameOf(*fits)) : "") + "\n" +
                wrapped(exercise.hints[index].text, 2) + "\n";
    }
    if (shown.size() < total) {
        return text + "Try that first, and ask again if you are still stuck.\n";
    }
    return text +
           (shown.back().index + 1 == total ? "That is the last one.\n" : "There are no more.\n");
}

} // namespace gpulab
