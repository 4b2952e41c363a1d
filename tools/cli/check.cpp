#include "cli/commands.h"

namespace gpulab {

int runCheck(const Invocation& call) {
    const Course course = loadCourse(call.options.course);
    const Exercise& exercise = course.exercise(call.options.id);
    JudgeOptions options{.seed = call.options.seed.value_or(freshSeed())};
    for (const std::string& name : call.options.stages) {
        options.stages.insert(stageNamed(name).value_or(Stage::Build));
    }
    const Submission submission = call.submissionFor(exercise);
    const Result result = judge(call.kit, call.run, exercise, submission, options).result;
    if (call.ownFiles()) {
        Invocation::remember(course, exercise, [&](ExerciseProgress& standing) {
            recordResult(standing, exercise, submission, result);
        });
    }
    const bool stuck =
        call.ownFiles() && result.verdict() == Verdict::Failed && !exercise.hints.empty();
    Invocation::print(call.options.json
                          ? resultJson(result)
                          : resultText(result, call.replayOf(result), call.style) +
                                (stuck ? "  Stuck?  gpulab hint " + exercise.id + "\n" : ""));
    return exitStatusOf(result.verdict());
}

} // namespace gpulab
