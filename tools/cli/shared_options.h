// Groups of options that several commands take.
#pragma once

#include "classroom/output_file.h"
#include "cli/command_line.h"
#include "judge/judge.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

constexpr const char* exerciseIdHelp = "The exercise; inside its folder this may be left out";

void declareLanguage(OptionParser parser, std::optional<Language>& language,
                     const char* help = "By default the one whose files are edited");

/// The exercises with these ids; with none, all that are offered in the language, if one is given.
/// @throws UsageError if one that is named, or every one, is not offered in it.
std::vector<Exercise> exercisesIn(const Course& course, const std::vector<std::string>& ids,
                                  std::optional<Language> language);

/// Whose files are judged: those in --from, the solution, or else the student's own.
struct SourceOptions {
    fs::path from;
    bool solution = false;
    std::optional<Language> language;

    void declareSource(OptionParser parser);

    /// Whether they are the files in the exercise's own folder, whose results count as progress.
    bool ownFiles() const { return !solution && from.empty(); }

    /// The exercise in the language that --language names, or else in that of the files.
    /// @throws UsageError
    Exercise viewOf(const Exercise& exercise) const;

    /// `view` is the exercise in one language.
    Submission read(const Exercise& view) const;

    /// The `gpulab check` command that gives `result` again.
    std::string replayCommand(const GlobalOptions& globals, const Exercise& exercise,
                              const Result& result) const;
};

/// One exercise, and whose files for it.
struct SubjectOptions : SourceOptions {
    std::string id; ///< Empty for the exercise that the working folder is in.

    void declare(OptionParser parser);
};

/// The GPU to model, from the table or from a file.
struct GpuOption {
    std::optional<std::string> given;

    Option declare(OptionParser parser);

    /// @throws UsageError
    std::optional<Gpu> chosen() const;
};

enum class ReportFormat : std::uint8_t { Text, Gcc };

std::string_view nameOf(ReportFormat format);

/// How findings are printed, unless that is as JSON.
struct FormatOption {
    std::optional<ReportFormat> given;

    void declare(OptionParser parser);

    /// @throws UsageError if --json is given too.
    ReportFormat chosen(const GlobalOptions& globals) const;
};

/// The page that --html asks for, if it does.
struct PageOption {
    std::optional<fs::path> given;

    void declare(OptionParser parser);

    /// Before the work begins. It has `run` keep the trace that the page needs. @throws UsageError
    std::optional<OutputFile> open(const std::vector<fs::path>& inputs, RunOptions& run) const;
};

struct SeedOption {
    std::optional<std::uint64_t> given;

    void declare(OptionParser parser);
    std::uint64_t givenOrFresh() const { return given.value_or(freshSeed()); }
};

/// The exercises that `handout` or `docs` publishes.
struct SelectionOptions {
    std::vector<std::string> ids;
    bool allowLeaks = false;

    void declare(OptionParser parser, const char* idsHelp);
};

/// The files of --out, checked before any work is done. `from` is an input of the command.
/// @throws UsageError
std::vector<OutputFile> pictureFiles(const std::vector<fs::path>& outs, const fs::path& from);

} // namespace gpulab
