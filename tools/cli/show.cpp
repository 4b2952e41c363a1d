#include "cli/commands.h"
#include "judge/figure.h"
#include "report/figure_picture.h"

#include <gpulab/detail/errors.h>

namespace gpulab {

int runShow(const Invocation& call) {
    const Options& options = call.options;
    for (const std::string& out : options.outs) {
        if (!pictureFormatOf(out)) {
            throw detail::UsageError("--out " + out +
                                     ": the name must end in .svg, .png, .pdf or .txt");
        }
    }
    const Course course = loadCourse(options.course);
    const Exercise& exercise = course.exercise(options.id);
    const Submission submission = call.submissionFor(exercise);
    const Result result =
        judge(call.kit, exercise, submission, {{Stage::Build}, freshSeed()}).result;
    if (!result.passed(Stage::Build)) {
        Invocation::print(options.json ? resultJson(result) : resultText(result, "", call.style));
        return exitStatusOf(result.verdict());
    }

    const Figure figure = figureOf(call.kit, exercise, submission);
    std::string text =
        options.json || figure.empty() ? "" : figurePicture(figure, PictureFormat::Terminal);
    for (const std::string& note : figure.notes) {
        text += wrapped(note, 0);
    }
    for (const std::string& out : figure.empty() ? std::vector<std::string>() : options.outs) {
        detail::writeFile(out, figurePicture(figure, *pictureFormatOf(out)));
        text += "Wrote " + oneLine(out) + "\n";
    }
    call.tell(text);
    Invocation::print(options.json ? figureJson(figure) : "");
    return figure.notes.empty() ? exitPassed : exitFault;
}

} // namespace gpulab
