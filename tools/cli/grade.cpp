#include "classroom/grading.h"
#include "cli/grading_options.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "result/units.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

struct GradeOptions : GradingOptions {
    std::optional<unsigned> slurmTask, slurmTaskCount;
    bool selfTest = false;

    void declare(OptionParser parser) {
        parser
            .add("path", download,
                 "A platform's download, a folder of submissions, or one; without it, what --out "
                 "has already")
            .existingPath();
        parser.add("--exercise", exercises, "The exercises to grade").required();
        parser.add("--out", out, "The term's folder of marks, feedback and plots").required();
        declareGradingRules(parser, rules);
        parser.add("--jobs", jobs, "Students at once; by default one for every two cores")
            .between(1, 256);
        parser
            .add("--gradebook", gradebook,
                 "A Canvas export or Moodle worksheet, to fill in a copy of")
            .existingFile();
        parser.add("--column", column,
                   "The title of the column to fill, or Canvas's number for it");
        parser.add("--due", due, "The deadline, as \"2027-03-01 23:59 Europe/Berlin\"; or none");
        parser.add("--student", student,
                   "Judge this one again and show the verdict, storing nothing");
        parser
            .add("--file", files,
                 "With --student: grade and store this file of theirs, or one on this machine")
            .oneValueEach()
            .needs("--student");
        parser.flag("--again", again,
                    "Grade what has not changed too; with --student, store that one's");
        Option removeFlag = parser.flag(
            "--remove", remove,
            "Take the exercises out of --out; with --student, only that one's attempts");
        for (const char* other :
             {"path", "--visibility", "--gradebook", "--column", "--due", "--file", "--again"}) {
            removeFlag.excludes(other);
        }
        parser.flag("--single", single, "The path is one submission, whatever it looks like")
            .needs("path");
        Option sbatch =
            parser.add("--slurm-option", sbatchOptions, "For sbatch, as --slurm-option=--time=30");
        parser.flag("--slurm", slurm, "Run as a Slurm job array");
        sbatch.oneValueEach().needs("--slurm");

        // For the scripts that the kit writes.
        parser.add("--task", slurmTask, "").hidden();
        parser.add("--tasks", slurmTaskCount, "").hidden().positive();
        parser.flag("--self-test", selfTest, "").hidden();
        parser.add("--platform-out", platformOut, "").hidden();
        declarePlatform(parser, "--platform", platform)
            .hidden()
            .needs("path")
            .needs("--platform-out");
    }
};

/// --exercise takes several words, so it also swallows a path that follows it.
void recoverTrailingPath(GradingOptions& options, const Course& course) {
    if (!options.download.empty() || options.remove || options.exercises.size() < 2) {
        return;
    }
    const std::string& last = options.exercises.back();
    if (course.find(last) == nullptr && fs::exists(last)) {
        options.download = last;
        options.exercises.pop_back();
    }
}

int replay(const Invocation& call, const Course& course, const GradingOptions& options) {
    if (call.json && options.exercises.size() > 1) {
        throw UsageError("--student with --json gives one result: name one --exercise");
    }
    ExitStatus status = exitPassed;
    for (const ReplayedMark& mark : replayStudent(call.kit, call.run, course, options)) {
        call.printResult(mark.result);
        for (const std::string& hold : mark.holds) {
            call.printMessage("\n" + wrapped("For review: " + hold, 2));
        }
        if (mark.storedPoints) {
            call.printMessage(
                fmt::format("\n  The stored mark is {:g}. --again would store this result.\n\n",
                            *mark.storedPoints));
        }
        if (status == exitPassed) {
            status = exitStatusOf(mark.result.verdict());
        }
    }
    return status;
}

std::string gradingText(const GradingOutcome& outcome, const std::string& out, const Style& style) {
    const GradingSummary& summary = outcome.summary;
    std::string text = "\n";
    if (!summary.layout.empty()) {
        text +=
            fmt::format("{} ({}); ", counted(summary.submissions, "submission"), summary.layout);
    }
    text += counted(summary.judged, "result") + " judged in this run.\n";
    const auto addSection = [&](const char* title, const std::vector<std::string>& lines) {
        if (!lines.empty()) {
            text += "\n" + style.paint(Tone::Strong, title) + "\n";
        }
        for (const std::string& line : lines) {
            text += wrapped(line, 4).erase(0, 2); // A hanging indent.
        }
    };
    addSection("Notes", summary.notes);
    addSection("For review", summary.review);
    addSection("Changed since the last run", summary.changes);
    addSection("Not filled in the gradebook", summary.unmatched);
    addSection("As it was understood", summary.settings);
    if (outcome.needsReview) {
        text += fmt::format(
            "\nTo settle a hold, do as it says, set the mark in overrides.csv, or name the file to "
            "grade:\n"
            "  gpulab grade --out {} --exercise ID --student NAME --file PATH\n",
            oneLine(shellWord(out)));
    }
    return text + fmt::format("\nWrote grades.csv, {}report.html and feedback/ in {}\n",
                              outcome.wroteGradebook ? "gradebook.csv, " : "", oneLine(out));
}

int runGrade(const Invocation& call, const GradeOptions& given) {
    const Course course = loadCourse(call.course);
    GradeOptions options = given;
    recoverTrailingPath(options, course);
    const auto printJudged = [&](const GradingTask& task, const Result& result, std::size_t done,
                                 std::size_t total) {
        call.printMessage(fmt::format("  [{}/{}] {}: {} {:g} / {:g}{}\n", done, total, task.student,
                                      result.exercise, result.score(), result.maxScore,
                                      result.isUnfinished() ? ", not final" : ""));
    };

    if (options.selfTest) {
        selfTestGrading(call.kit, call.run, course, options);
        return exitPassed;
    }
    if (options.slurmTask) {
        gradeSlurmShare(call.kit, call.run, course, options, *options.slurmTask,
                        options.slurmTaskCount.value_or(1), printJudged);
        return exitPassed;
    }
    if (!options.student.empty() && !options.again && !options.remove && options.files.empty()) {
        return replay(call, course, options);
    }
    const GradingOutcome outcome = gradeTerm(call.kit, call.run, course, options, printJudged);
    print(call.json ? gradingJson(outcome.summary) : gradingText(outcome, options.out, call.style));
    if (outcome.needsReview) {
        return exitIncomplete;
    }
    return outcome.singleFailed ? exitFault : exitPassed;
}

} // namespace

void addGradeCommand(CommandLine& line) {
    line.add("grade", "Grade one submission or a whole class", runGrade);
}

} // namespace gpulab
