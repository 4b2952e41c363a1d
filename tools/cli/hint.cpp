#include "cli/commands.h"
#include "report/course_view.h"

namespace gpulab {

std::size_t revealHint(const Course& course, const Exercise& exercise) {
    std::size_t shown = exercise.hints.size(); // With nowhere to count them, better all than one.
    Invocation::remember(course, exercise, [&](ExerciseProgress& standing) {
        shown = standing.hintsShown = std::min(standing.hintsShown + 1, exercise.hints.size());
    });
    return shown;
}

int runHint(const Invocation& call) {
    const Course course = loadCourse(call.options.course);
    const Exercise& exercise = course.exercise(call.options.id);
    const std::size_t shown = revealHint(course, exercise);
    Invocation::print(call.options.json ? hintsJson(exercise, shown)
                                        : hintsText(exercise, shown, call.style));
    return exitPassed;
}

} // namespace gpulab
