#include "classroom/archive_writer.h"
#include "classroom/output_file.h"
#include "cli/invocation.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {
namespace {

struct PackOptions {
    std::vector<std::string> ids;
    fs::path out;

    void declare(OptionParser parser) {
        parser.add("id", ids, "Exercises; inside one's folder they may be left out");
        parser.add("--out", out, "The .zip file");
    }
};

std::string lastCheckText(const Exercise& exercise, const Progress& progress) {
    const State state = stateOf(exercise, progress);
    if (state == State::New || state == State::Edited) {
        return "not checked as they are now";
    }
    return fmt::format("last check {:g} / {:g}", progress.at(exercise.id).score,
                       exercise.rubric.maxScore());
}

int runPack(const Invocation& call, const PackOptions& options) {
    const Course course = loadCourse(call.course);
    const std::vector<Exercise> exercises =
        options.ids.empty() ? std::vector{course.exercise("")} : course.named(options.ids);
    fs::path out = options.out;
    if (out.empty()) {
        out = exercises.size() == 1 ? exercises[0].id + ".zip" : "submission.zip";
    }
    if (out.extension() != ".zip") {
        throw UsageError("--out " + out.string() + ": the name must end in .zip");
    }
    const OutputFile zip(out, OutputKind::Pack);

    const Progress progress = readProgress(course, warn);
    const std::string manifest = packJson(course, exercises);
    std::vector<ArchiveEntry> entries{{packManifestName, manifest}};
    std::string text;
    for (const Exercise& exercise : exercises) {
        const Submission submission = readSubmission(exercise, exercise.folder);
        if (!submission.problems.empty()) {
            throw UsageError(submission.problems.front() + ", so nothing was packed");
        }
        for (const auto& [name, source] : submission.files) {
            entries.push_back({exercise.id + "/" + name, source});
        }
        text += fmt::format("  {}: {}; {}\n", exercise.id, fmt::join(exercise.files, ", "),
                            lastCheckText(exercise, progress));
    }
    zip.write(archiveOf(entries, ArchiveFormat::Zip));
    call.printMessage(text + "Wrote " + oneLine(out.string()) + ". Hand it in as it is.\n");
    if (call.json) {
        print(manifest);
    }
    return exitPassed;
}

} // namespace

void addPackCommand(CommandLine& line) {
    line.add("pack", "Write one archive to hand in", runPack);
}

} // namespace gpulab
