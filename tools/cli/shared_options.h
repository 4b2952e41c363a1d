// Groups of options that several commands take.
#pragma once

#include "classroom/grading.h"
#include "cli/command_line.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

constexpr const char* exerciseIdHelp = "The exercise; inside its folder this may be left out";

/// Whose files are judged: those in --from, the solution, or else the student's own.
struct SourceOptions {
    fs::path from;
    bool solution = false;

    void declareSource(OptionParser parser);

    /// Whether they are the files in the exercise's own folder, whose results count as progress.
    bool ownFiles() const { return !solution && from.empty(); }

    Submission read(const Exercise& exercise) const;

    /// The `gpulab check` command that gives `result` again.
    std::string replayCommand(const GlobalOptions& globals, const Result& result) const;
};

/// One exercise, and whose files for it.
struct SubjectOptions : SourceOptions {
    std::string id; ///< Empty for the exercise that the working folder is in.

    void declare(OptionParser parser);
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

void declareGradingRules(OptionParser parser, GradingRules& rules);
Option declarePlatform(OptionParser parser, const char* name, std::optional<Platform>& platform);

} // namespace gpulab
