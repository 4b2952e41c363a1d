#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "course/language_choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace gpulab {
namespace {

struct CheckOptions {
    SubjectOptions subject;
    std::set<Stage> stages;
    SeedOption seed;
    GpuOption gpu;

    void declare(OptionParser parser) {
        subject.declare(parser);
        parser.choice("--stage", stages, std::vector(allStages.begin(), allStages.end()),
                      "Run only this stage, after build");
        seed.declare(parser);
        gpu.declare(parser);
    }
};

/// Says that there is a choice, as long as no edit has made it.
std::string otherLanguageText(const Exercise& checked) {
    for (const Exercise& other : checked.inEachLanguage()) {
        if (other.language() != checked.language() &&
            editsIn(checked, checked.folder) != Edits::Some) {
            return wrapped(
                fmt::format(
                    "This is the verdict in {}. To work in {}, fill in {}, or pass --language {}.",
                    titleOf(checked.language()), titleOf(other.language()),
                    fmt::join(other.required.empty() ? other.files : other.required, " and "),
                    nameOf(other.language())),
                2);
        }
    }
    return "";
}

int runCheck(const Invocation& call, const CheckOptions& options) {
    const SubjectOptions& subject = options.subject;
    const Course course = loadCourse(call.course);
    const Exercise exercise = subject.viewOf(course.exercise(subject.id));
    const Submission submission = subject.read(exercise);
    const JudgeOptions judging{
        .stages = options.stages, .seed = options.seed.givenOrFresh(), .gpu = options.gpu.chosen()};
    Result result = judge(call.kit, call.run, exercise, submission, judging).result;
    if (subject.ownFiles()) {
        saveProgress(course, exercise, [&](ExerciseProgress& progress) {
            recordResult(progress, exercise, submission, result);
        });
    }
    if (call.json) {
        print(resultJson(result));
    } else {
        print(resultText(result, subject.replayCommand(call, exercise, result), call.style));
        if (subject.ownFiles() && result.verdict() == Verdict::Failed && !exercise.hints.empty()) {
            print(fmt::format(
                "  Stuck?  gpulab hint {}{}\n", exercise.id,
                subject.language ? fmt::format(" --language {}", nameOf(*subject.language)) : ""));
        }
        if (subject.ownFiles() && !subject.language) {
            print(otherLanguageText(exercise));
        }
    }
    return exitStatusOf(result.verdict());
}

} // namespace

void addCheckCommand(CommandLine& line) {
    line.add("check", "Give the verdict on an exercise", runCheck);
}

} // namespace gpulab
