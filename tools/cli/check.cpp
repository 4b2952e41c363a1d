#include "cli/commands.h"

namespace gpulab {

int runCheck(const Invocation& call) {
    const Course course = loadCourse(call.options.course);
    const Exercise& exercise = course.exercise(call.options.id);
    JudgeOptions options{.seed = call.options.seed.value_or(freshSeed())};
    for (const std::string& name : call.options.stages) {
        options.stages.insert(stageNamed(name).value_or(Stage::Build));
    }
    const Result result = judge(call.kit, exercise, call.submissionFor(exercise), options).result;
    Invocation::print(call.options.json ? resultJson(result)
                                        : resultText(result, call.replayOf(result), call.style));
    return exitStatusOf(result.verdict());
}

} // namespace gpulab
