#include "cli/check_target.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "course/language_choice.h"
#include "page/details.h"
#include "page/verdict_page.h"
#include "report/gcc_format.h"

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
    FormatOption format;
    PageOption page;

    void declare(OptionParser parser) {
        parser.add("id", subject.id,
                   "The exercise, or a path into its folder; inside that it may be left out");
        subject.declareSource(parser);
        parser.choice("--stage", stages, std::vector(allStages.begin(), allStages.end()),
                      "Run only this stage, after build");
        seed.declare(parser);
        gpu.declare(parser);
        format.declare(parser);
        page.declare(parser);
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

SourcePaths pathsOf(const Exercise& exercise, const Submission& submission) {
    SourcePaths sources{submission.paths, kernelFileOf(exercise.language())};
    if (!sources.paths.contains(sources.mainFile) && !sources.paths.empty()) {
        sources.mainFile = sources.paths.begin()->first;
    }
    sources.paths.merge(exercise.problemFiles());
    return sources;
}

std::string hintCommand(const GlobalOptions& globals, const SubjectOptions& subject,
                        const Exercise& exercise) {
    std::string command = "gpulab hint " + exercise.id;
    if (subject.language) {
        command += fmt::format(" --language {}", nameOf(*subject.language));
    }
    if (!globals.course.empty()) {
        command += " --course " + shellWord(globals.course);
    }
    return oneLine(command);
}

int runCheck(const Invocation& call, const CheckOptions& options) {
    const ReportFormat format = options.format.chosen(call);
    GlobalOptions globals = static_cast<const GlobalOptions&>(call);
    SubjectOptions subject = options.subject;
    resolveCheckTarget(globals, subject);
    RunOptions run = call.run;
    const std::optional<OutputFile> page = options.page.open({options.subject.from}, run);
    const Course course = loadCourse(globals.course);
    const Exercise exercise = subject.viewOf(course.exercise(subject.id));
    const Submission submission = subject.read(exercise);
    const JudgeOptions judging{
        .stages = options.stages, .seed = options.seed.givenOrFresh(), .gpu = options.gpu.chosen()};
    Judgement judgement = judge(call.kit, run, exercise, submission, judging);
    Result& result = judgement.result;
    const std::string replay = subject.replayCommand(globals, exercise, result);
    if (subject.ownFiles()) {
        saveProgress(course, exercise, [&](ExerciseProgress& progress) {
            recordResult(progress, exercise, submission, result);
        });
    }
    if (page) { // Ahead of the text, since a reader such as `head` may close the pipe.
        const Json details = detailsOf(call.kit, judgement, submission, judging);
        page->write(pageHtml(call.kit, pageOf(exercise, result, details, replay)));
    }
    if (call.json) {
        print(resultJson(result));
    } else if (format == ReportFormat::Gcc) {
        print(gccText(result, pathsOf(exercise, submission)));
    } else {
        print(resultText(result, replay, call.style));
        if (subject.ownFiles() && result.verdict() == Verdict::Failed && !exercise.hints.empty()) {
            print("  Stuck?  " + hintCommand(globals, subject, exercise) + "\n");
        }
        if (subject.ownFiles() && !subject.language) {
            print(otherLanguageText(exercise));
        }
    }
    if (page) {
        call.printMessage("\nWrote " + oneLine(page->path().string()) + "\n");
    }
    return exitStatusOf(result.verdict());
}

} // namespace

void addCheckCommand(CommandLine& line) {
    line.add("check", "Give the verdict on an exercise", runCheck);
}

} // namespace gpulab
