#include "cli/shared_options.h"

#include "course/gpu_file.h"
#include "course/language_choice.h"
#include "page/details.h"
#include "report/gnuplot.h"
#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <charconv>

namespace gpulab {

void declareLanguage(OptionParser parser, std::optional<Language>& language, const char* help) {
    parser.choice("--language", language, std::vector(allLanguages.begin(), allLanguages.end()),
                  help);
}

std::vector<Exercise> exercisesIn(const Course& course, const std::vector<std::string>& ids,
                                  std::optional<Language> language) {
    if (!language) {
        return course.named(ids);
    }
    std::vector<Exercise> exercises;
    for (const Exercise& exercise : course.named(ids)) {
        if (!ids.empty() || exercise.offers(*language)) {
            exercises.push_back(inLanguage(exercise, *language));
        }
    }
    if (exercises.empty()) {
        throw UsageError(fmt::format("--language {}: this course offers no exercise in {}",
                                     nameOf(*language), titleOf(*language)));
    }
    return exercises;
}

void SourceOptions::declareSource(OptionParser parser) {
    parser.add("--from", from, "The folder with the student's files").existingFolder();
    parser.flag("--solution", solution, "Take the course's solution").excludes("--from");
    declareLanguage(parser, language);
}

Exercise SourceOptions::viewOf(const Exercise& exercise) const {
    if (language) {
        return inLanguage(exercise, *language);
    }
    return solution ? exercise : inLanguageOfFiles(exercise, from.empty() ? exercise.folder : from);
}

Submission SourceOptions::read(const Exercise& view) const {
    if (solution) {
        return readSolution(view);
    }
    return readSubmission(view, from.empty() ? view.folder : from);
}

std::string SourceOptions::replayCommand(const GlobalOptions& globals, const Exercise& exercise,
                                         const Result& result) const {
    std::string command = "gpulab check " + result.exercise;
    if (solution) {
        command += " --solution";
    }
    if (!from.empty()) {
        command += " --from " + shellWord(from);
    }
    if (exercise.languages.size() > 1) {
        command += fmt::format(" --language {}", nameOf(result.language));
    }
    if (!globals.course.empty()) {
        command += " --course " + shellWord(globals.course);
    }
    if (globals.device && !globals.device->empty()) {
        command += " --device " + shellWord(*globals.device);
    }
    return fmt::format("{} --seed {}", command, result.seed.value_or(0));
}

void SubjectOptions::declare(OptionParser parser) {
    parser.add("id", id, exerciseIdHelp);
    declareSource(parser);
}

Option GpuOption::declare(OptionParser parser) {
    return parser.add("--gpu", given, "The GPU to model, such as a100, or a .toml file");
}

std::optional<Gpu> GpuOption::chosen() const {
    return given ? std::optional(chooseModelledGpu(*given)) : std::nullopt;
}

std::string_view nameOf(ReportFormat format) {
    return format == ReportFormat::Gcc ? "gcc" : "text";
}

void FormatOption::declare(OptionParser parser) {
    parser.choice("--format", given, {ReportFormat::Text, ReportFormat::Gcc},
                  "With gcc, print findings as file:line: error: message, for an editor");
}

ReportFormat FormatOption::chosen(const GlobalOptions& globals) const {
    if (given && globals.json) {
        throw UsageError("give --format or --json, not both");
    }
    return given.value_or(ReportFormat::Text);
}

void PageOption::declare(OptionParser parser) {
    parser
        .custom(
            "--html", [this](const std::string& name) { given = name; },
            "Write the verdict as a page, with a step-through of one group")
        .valueName("FILE");
}

std::optional<OutputFile> PageOption::open(const std::vector<fs::path>& inputs,
                                           RunOptions& run) const {
    if (!given) {
        return std::nullopt;
    }
    run.traceWeight = pageTraceWeight;
    return OutputFile(*given, OutputKind::Page, inputs);
}

void SeedOption::declare(OptionParser parser) {
    // CLI11 2.1 would read "-1" as the largest seed, and "010" as 8.
    const auto read = [this](const std::string& text) {
        std::uint64_t seed = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
        if (error != std::errc() || end != text.data() + text.size()) {
            throw UsageError("must be a whole number that is not negative");
        }
        given = seed;
    };
    parser.custom("--seed", read, "Draw the same inputs as an earlier run").valueName("N");
}

void SelectionOptions::declare(OptionParser parser, const char* idsHelp) {
    parser.flag("--allow-leaks", allowLeaks, "Go on though a solution's lines are in it");
    parser.add("id,--exercise", ids, idsHelp);
}

std::vector<OutputFile> pictureFiles(const std::vector<fs::path>& outs, const fs::path& from) {
    std::vector<OutputFile> files;
    for (const fs::path& out : outs) {
        if (!pictureFormatOf(out)) {
            throw UsageError("--out " + out.string() +
                             ": the name must end in .svg, .png, .pdf or .txt");
        }
        files.push_back({out, OutputKind::Picture, {from}});
    }
    return files;
}

} // namespace gpulab
