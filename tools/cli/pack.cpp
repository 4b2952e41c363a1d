#include "classroom/archive_writer.h"
#include "classroom/output_file.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "course/language_choice.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {
namespace {

struct PackOptions {
    std::vector<std::string> ids;
    fs::path out;
    std::optional<Language> language;

    void declare(OptionParser parser) {
        parser.add("id", ids, "Exercises; inside one's folder they may be left out");
        parser.add("--out", out, "The .zip file");
        declareLanguage(parser, language, "By default each whose files are edited");
    }
};

/// The exercise in each language that holds the student's work, or might.
std::vector<Exercise> viewsToPack(const Exercise& exercise, std::optional<Language> language) {
    if (language) {
        return {inLanguage(exercise, *language)};
    }
    std::vector<Exercise> views = exercise.inEachLanguage();
    std::erase_if(views,
                  [](const Exercise& view) { return editsIn(view, view.folder) <= Edits::None; });
    if (views.empty()) {
        views.push_back(inLanguageOfFiles(exercise, exercise.folder));
    }
    return views;
}

/// A line for each language whose files are in the exercise's folder, and not in the archive.
std::string leftOutText(const Exercise& exercise, const std::vector<Exercise>& packed) {
    std::string text;
    for (const auto& [language, parts] : exercise.parts) {
        const Edits edits = editsIn(exercise.in(language), exercise.folder);
        if (edits == Edits::NoFiles ||
            std::ranges::count(packed, language, &Exercise::language) > 0) {
            continue;
        }
        std::string reason = edits == Edits::None ? "not edited" : "--language names the other";
        if (!exercise.offers(language)) {
            reason = exercise.offerText();
        }
        text += fmt::format("    left out: {} ({})\n", fmt::join(parts.files, ", "), reason);
    }
    return text;
}

std::string lastCheckText(const Exercise& exercise, const Submission& submission,
                          const Progress& progress) {
    const auto entry = progress.find(exercise.id);
    if (entry == progress.end() || entry->second.files != submission.hash()) {
        return "not checked as they are now";
    }
    return fmt::format("last check {:g} / {:g}", entry->second.score, exercise.rubric.maxScore());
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
    std::vector<Exercise> packed;
    std::vector<ArchiveEntry> entries;
    std::string text;
    for (const Exercise& exercise : exercises) {
        const std::vector<Exercise> views = viewsToPack(exercise, options.language);
        for (const Exercise& view : views) {
            const Submission submission = readSubmission(view, view.folder);
            if (!submission.problems.empty()) {
                throw UsageError(submission.problems.front() + ", so nothing was packed");
            }
            for (const auto& [name, source] : submission.files) {
                entries.push_back({exercise.id + "/" + name, source});
            }
            text += fmt::format("  {}: {}; {}\n", exercise.id, fmt::join(view.files, ", "),
                                lastCheckText(view, submission, progress));
            packed.push_back(view);
        }
        text += leftOutText(exercise, views);
    }
    const std::string manifest = packJson(course, packed);
    entries.insert(entries.begin(), {packManifestName, manifest});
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
