#include "cli/invocation.h"
#include "cli/shared_options.h"

#include <set>

namespace gpulab {
namespace {

struct CheckOptions {
    SubjectOptions subject;
    std::set<Stage> stages;
    SeedOption seed;

    void declare(OptionParser parser) {
        subject.declare(parser);
        parser.choice("--stage", stages, std::vector(allStages.begin(), allStages.end()),
                      "Run only this stage, after build");
        seed.declare(parser);
    }
};

int runCheck(const Invocation& call, const CheckOptions& options) {
    const SubjectOptions& subject = options.subject;
    const Course course = loadCourse(call.course);
    const Exercise& exercise = course.exercise(subject.id);
    const Submission submission = subject.read(exercise);
    const JudgeOptions judging{.stages = options.stages, .seed = options.seed.givenOrFresh()};
    const Result result = judge(call.kit, call.run, exercise, submission, judging).result;
    if (subject.ownFiles()) {
        saveProgress(course, exercise, [&](ExerciseProgress& progress) {
            recordResult(progress, exercise, submission, result);
        });
    }
    if (call.json) {
        print(resultJson(result));
    } else {
        print(resultText(result, subject.replayCommand(call, result), call.style));
        if (subject.ownFiles() && result.verdict() == Verdict::Failed && !exercise.hints.empty()) {
            print("  Stuck?  gpulab hint " + exercise.id + "\n");
        }
    }
    return exitStatusOf(result.verdict());
}

} // namespace

void addCheckCommand(CommandLine& line) {
    line.add("check", "Give the verdict on an exercise", runCheck);
}

} // namespace gpulab
