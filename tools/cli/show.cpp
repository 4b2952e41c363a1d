#include "classroom/output_file.h"
#include "cli/commands.h"
#include "judge/figure.h"
#include "report/figure_picture.h"

#include <gpulab/base/errors.h>

namespace gpulab {

int runShow(const Invocation& call) {
    const Options& options = call.options;
    std::vector<OutputFile> files;
    for (const std::string& out : options.outs) {
        if (!pictureFormatOf(out)) {
            throw UsageError("--out " + out + ": the name must end in .svg, .png, .pdf or .txt");
        }
        files.push_back({out, OutputKind::Picture, {options.from}});
    }
    const Course course = loadCourse(options.course);
    const Exercise& exercise = course.exercise(options.id);
    const Submission submission = call.submissionFor(exercise);
    const Result result =
        judge(call.kit, call.run, exercise, submission, {{Stage::Build}, freshSeed()}).result;
    if (!result.passed(Stage::Build)) {
        Invocation::print(options.json ? resultJson(result) : resultText(result, "", call.style));
        return exitStatusOf(result.verdict());
    }

    const Figure figure = figureOf(call.kit, call.run, exercise, submission);
    std::string text =
        options.json || figure.empty() ? "" : figurePicture(figure, PictureFormat::Terminal);
    for (const std::string& note : figure.notes) {
        text += wrapped(note, 0);
    }
    if (!figure.empty()) {
        for (const OutputFile& file : files) {
            file.write(figurePicture(figure, *pictureFormatOf(file.path())));
            text += "Wrote " + oneLine(file.path().string()) + "\n";
        }
    }
    call.tell(text);
    Invocation::print(options.json ? figureJson(figure) : "");
    return figure.notes.empty() ? exitPassed : exitFault;
}

} // namespace gpulab
