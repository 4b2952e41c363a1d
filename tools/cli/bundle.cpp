#include "classroom/bundle.h"
#include "classroom/output_file.h"
#include "cli/commands.h"

#include <gpulab/base/errors.h>

namespace gpulab {

int runBundle(const Invocation& call) {
    const Options& options = call.options;
    if (fs::path(options.out).extension() != ".zip") {
        throw UsageError("--out " + options.out + ": the name must end in .zip");
    }
    const Course course = loadCourse(options.course);
    const std::vector<Exercise> exercises = course.named(options.ids);
    std::vector<fs::path> inputs{call.kit.source() / "common", call.kit.source() / "tools"};
    for (const Exercise& exercise : exercises) {
        inputs.push_back(exercise.problemFolder);
    }
    const OutputFile zip(options.out, OutputKind::Bundle, inputs);
    zip.write(bundleOf(call.kit, course, exercises, *platformNamed(options.platform),
                       options.gradingFlags()));
    Invocation::print(options.json ? writtenJson(options.out)
                                   : "Wrote " + oneLine(options.out) +
                                         ". Its README.md says what to do with it. Keep it from "
                                         "students: it holds the seed and any private cases.\n");
    return exitPassed;
}

} // namespace gpulab
