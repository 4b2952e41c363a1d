#include "classroom/bundle.h"
#include "classroom/output_file.h"
#include "cli/grading_options.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"

#include <gpulab/base/errors.h>

namespace gpulab {
namespace {

struct BundleOptions {
    std::optional<Platform> platform;
    std::vector<std::string> ids;
    fs::path out;
    GradingRules rules;

    void declare(OptionParser parser) {
        declarePlatform(parser, "platform", platform).required();
        parser.add("id", ids, "The exercises to grade").required();
        parser.add("--out", out, "The .zip file").required();
        declareGradingRules(parser, rules);
    }
};

int runBundle(const Invocation& call, const BundleOptions& options) {
    if (options.out.extension() != ".zip") {
        throw UsageError("--out " + options.out.string() + ": the name must end in .zip");
    }
    const Course course = loadCourse(call.course);
    const std::vector<Exercise> exercises = course.named(options.ids);
    std::vector<fs::path> inputs{call.kit.source() / "common", call.kit.source() / "tools"};
    for (const Exercise& exercise : exercises) {
        inputs.push_back(exercise.problemFolder);
    }
    const OutputFile zip(options.out, OutputKind::Bundle, inputs);
    zip.write(bundleOf(call.kit, course, exercises, *options.platform, options.rules.flags()));
    for (const Exercise& exercise : exercises) {
        if (exercise.offers(Language::Cuda) && exercise.rubric.scores(Stage::Speed)) {
            warn(exercise.id + " has points for speed, and an answer in CUDA can be timed only on "
                               "an NVIDIA GPU. Where the platform has none, such an answer gets no "
                               "final mark. To avoid that, give speed no points in course.toml.");
        }
        if (exercise.late.deducts() || !exercise.byHand.empty()) {
            warn(exercise.id + " has a late policy or points by hand, and the package applies "
                               "neither. Set them up on the platform.");
        }
    }
    if (call.json) {
        print(writtenJson(options.out));
    } else {
        print("Wrote " + oneLine(options.out.string()) +
              ". Its README.md says what to do with it. Keep it from students: it holds the seed "
              "and any private cases.\n");
    }
    return exitPassed;
}

} // namespace

void addBundleCommand(CommandLine& line) {
    line.add("bundle", "Write an autograder's package for a platform", runBundle);
}

} // namespace gpulab
