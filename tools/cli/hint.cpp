#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "report/course_view.h"

namespace gpulab {
namespace {

struct HintOptions {
    std::string id;
    SourceOptions source;

    void declare(OptionParser parser) {
        parser.add("id", id, exerciseIdHelp);
        declareLanguage(parser, source.language);
    }
};

int runHint(const Invocation& call, const HintOptions& options) {
    const Course course = loadCourse(call.course);
    const Exercise exercise = options.source.viewOf(course.exercise(options.id));
    const std::vector<ShownHint> shown = revealHint(course, exercise);
    print(call.json ? hintsJson(exercise, shown) : hintsText(exercise, shown, call.style));
    return exitPassed;
}

} // namespace

void addHintCommand(CommandLine& line) {
    line.add("hint", "Reveal one more hint, for your last verdict if one fits", runHint);
}

} // namespace gpulab
