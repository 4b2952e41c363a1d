#include "backends/backend.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "gpu/gpus.h"
#include "report/profile_view.h"

#include <gpulab/base/errors.h>

namespace gpulab {
namespace {

struct ProfileOptions {
    SubjectOptions subject;
    std::optional<std::string> model;
    GpuOption gpu;
    std::vector<fs::path> outs;

    void declare(OptionParser parser) {
        subject.declare(parser);
        parser.add("--model", model, "nvidia or amd");
        gpu.declare(parser).excludes("--model");
        parser.add("--out", outs, "Draw the worst requests in a .svg, .png, .pdf or .txt file")
            .oneValueEach();
    }
};

int runProfile(const Invocation& call, const ProfileOptions& options) {
    const std::vector<OutputFile> files = pictureFiles(options.outs, options.subject.from);
    const Course course = loadCourse(call.course);
    Exercise exercise = options.subject.viewOf(course.exercise(options.subject.id));
    if (!backendOf(exercise).countsKernels()) {
        throw UsageError(exercise.id + " has no GPU kernels to profile");
    }
    exercise.rubric.points.try_emplace(Stage::Technique, 0); // Even if the rubric leaves it out.
    const Submission submission = options.subject.read(exercise);
    const JudgeOptions judging{.stages = {Stage::Technique},
                               .seed = freshSeed(),
                               .gpu = options.model ? usualGpuOf(*options.model)
                                                    : options.gpu.chosen(),
                               .countsOnGpu = options.model || options.gpu.given};
    const Judgement judgement = judge(call.kit, call.run, exercise, submission, judging);
    if (!judgement.profile) {
        call.printResult(judgement.result);
        return exitStatusOf(judgement.result.verdict());
    }
    const Profile& profile = *judgement.profile;
    print(call.json ? profileJson(exercise.id, profile, judgement.result.predicted)
                    : profileText(profile, judgement.result, submission, call.style));
    for (const OutputFile& file : files) {
        file.write(requestsPicture(profile, *pictureFormatOf(file.path())));
        call.printMessage("\nWrote " + oneLine(file.path().string()) + "\n");
    }
    return exitPassed;
}

} // namespace

void addProfileCommand(CommandLine& line) {
    line.add("profile", "Show a modelled GPU's counters and time for each source line", runProfile);
}

} // namespace gpulab
