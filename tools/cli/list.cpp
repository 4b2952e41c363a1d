#include "cli/commands.h"

#include <fmt/core.h>

#include <utility>

namespace gpulab {

int runList(const Invocation& call) {
    const Course course = loadCourse(call.options.course);
    std::size_t width = 0;
    for (const Exercise& exercise : course.exercises) {
        width = std::max(width, exercise.id.size());
    }
    std::string text = call.style.paint(Tone::Strong, oneLine(course.title)) + "\n";
    std::string unit;
    for (const Exercise& exercise : course.exercises) {
        if (std::exchange(unit, exercise.unit) != exercise.unit) {
            text += "\nexercises/" + unit + "\n";
        }
        text += fmt::format("  {:{}}  {:>3g} points  {}\n", exercise.id, width,
                            exercise.rubric.maxScore(), oneLine(exercise.title));
    }
    Invocation::print(call.options.json ? courseJson(course) : text);
    return exitPassed;
}

} // namespace gpulab
