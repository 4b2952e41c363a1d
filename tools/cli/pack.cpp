#include "classroom/archive_writer.h"
#include "classroom/output_file.h"
#include "cli/commands.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {

int runPack(const Invocation& call) {
    const Options& options = call.options;
    const Course course = loadCourse(options.course);
    const std::vector<Exercise> exercises =
        options.ids.empty() ? std::vector{course.exercise("")} : course.named(options.ids);
    const fs::path out = !options.out.empty()    ? options.out
                         : exercises.size() == 1 ? exercises[0].id + ".zip"
                                                 : "submission.zip";
    if (out.extension() != ".zip") {
        throw UsageError("--out " + out.string() + ": the name must end in .zip");
    }
    const OutputFile zip(out, OutputKind::Pack);

    const Progress progress = readProgress(course, Invocation::warn);
    std::vector<ArchiveEntry> entries{{packManifestName, packJson(course, exercises)}};
    std::string text;
    for (const Exercise& exercise : exercises) {
        const Submission submission = readSubmission(exercise, exercise.folder);
        if (!submission.problems.empty()) {
            throw UsageError(submission.problems.front() + ", so nothing was packed");
        }
        for (const auto& [name, source] : submission.files) {
            entries.push_back({exercise.id + "/" + name, source});
        }
        const State state = stateOf(exercise, progress);
        text +=
            fmt::format("  {}: {}; {}\n", exercise.id, fmt::join(exercise.files, ", "),
                        state == State::New || state == State::Edited
                            ? "not checked as they are now"
                            : fmt::format("last check {:g} / {:g}", progress.at(exercise.id).score,
                                          exercise.rubric.maxScore()));
    }
    zip.write(archiveOf(entries, ArchiveFormat::Zip));
    call.tell(text + "Wrote " + oneLine(out.string()) + ". Hand it in as it is.\n");
    Invocation::print(options.json ? entries.front().bytes : "");
    return exitPassed;
}

} // namespace gpulab
