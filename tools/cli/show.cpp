#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "judge/figure.h"
#include "report/figure_picture.h"

namespace gpulab {
namespace {

struct ShowOptions {
    SubjectOptions subject;
    std::vector<fs::path> outs;

    void declare(OptionParser parser) {
        subject.declare(parser);
        parser.add("--out", outs, "Write a .svg, .png, .pdf or .txt file").oneValueEach();
    }
};

int runShow(const Invocation& call, const ShowOptions& options) {
    const std::vector<OutputFile> files = pictureFiles(options.outs, options.subject.from);
    const Course course = loadCourse(call.course);
    const Exercise exercise = options.subject.viewOf(course.exercise(options.subject.id));
    const Submission submission = options.subject.read(exercise);
    const JudgeOptions buildOnly{.stages = {Stage::Build}, .seed = freshSeed()};
    const Result result = judge(call.kit, call.run, exercise, submission, buildOnly).result;
    if (!result.passed(Stage::Build)) {
        call.printResult(result);
        return exitStatusOf(result.verdict());
    }

    const Figure figure = figureOf(call.kit, call.run, exercise, submission);
    std::string text;
    if (!call.json && !figure.empty()) {
        text = figurePicture(figure, PictureFormat::Terminal);
    }
    for (const std::string& note : figure.notes) {
        text += wrapped(note, 0);
    }
    if (!figure.empty()) {
        for (const OutputFile& file : files) {
            file.write(figurePicture(figure, *pictureFormatOf(file.path())));
            text += "Wrote " + oneLine(file.path().string()) + "\n";
        }
    }
    call.printMessage(text);
    if (call.json) {
        print(figureJson(figure));
    }
    return figure.notes.empty() ? exitPassed : exitFault;
}

} // namespace

void addShowCommand(CommandLine& line) {
    line.add("show", "Draw an exercise's own pictures", runShow);
}

} // namespace gpulab
