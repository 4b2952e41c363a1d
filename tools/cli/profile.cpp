#include "backends/backend.h"
#include "classroom/output_file.h"
#include "cli/commands.h"
#include "report/profile_view.h"

#include <gpulab/base/errors.h>

namespace gpulab {

int runProfile(const Invocation& call) {
    const Options& options = call.options;
    std::vector<OutputFile> files;
    for (const std::string& out : options.outs) {
        if (fs::path(out).extension() != ".svg") {
            throw UsageError("--out " + out + ": the picture is SVG, so its name must end in .svg");
        }
        files.push_back({out, OutputKind::Picture, {options.from}});
    }
    const Course course = loadCourse(options.course);
    Exercise exercise = course.exercise(options.id);
    if (!backendOf(exercise).countsKernels()) {
        throw UsageError(exercise.id + " has no OpenCL kernels to profile");
    }
    exercise.rubric.points.try_emplace(Stage::Technique, 0); // Any kernel can be counted.
    const Submission submission = call.submissionFor(exercise);
    const auto [result, profile, driver] = judge(call.kit, call.run, exercise, submission,
                                                 {{Stage::Technique}, freshSeed(), options.model});
    if (!profile) {
        Invocation::print(options.json ? resultJson(result) : resultText(result, "", call.style));
        return exitStatusOf(result.verdict());
    }
    Invocation::print(options.json ? profileJson(exercise.id, *profile)
                                   : profileText(exercise.id, *profile, submission, call.style));
    for (const OutputFile& file : files) {
        file.write(requestsSvg(*profile, readFile(call.kit.data("requests.svg"))));
        call.tell("\nWrote " + oneLine(file.path().string()) + "\n");
    }
    return exitPassed;
}

} // namespace gpulab
