// What every command is given, how it prints, and how it ends.
#pragma once

#include "cli/command_line.h"
#include "judge/judge.h"
#include "report/json.h"
#include "report/text.h"

#include <functional>
#include <string>
#include <vector>

namespace gpulab {

enum ExitStatus : std::uint8_t { exitPassed = 0, exitFault = 1, exitUsage = 2, exitIncomplete = 3 };

ExitStatus exitStatusOf(Verdict verdict);

/// Failed rows give `failure`; otherwise rows that were not run give exitIncomplete.
ExitStatus exitStatusOf(const std::vector<StatusRow>& rows, ExitStatus failure);

/// Writes to standard output, over any progress line.
void print(const std::string& text);

/// Writes to standard error, for when standard output is another's.
void printAside(const std::string& text);
Style styleAside();

/// Writes a line to standard error.
void warn(const std::string& text);

void clearProgressLine();

struct Invocation : GlobalOptions {
    explicit Invocation(const GlobalOptions& options);

    /// Writes to standard output; or with --json, which reserves that, to standard error.
    void printMessage(const std::string& text) const;

    /// Prints a verdict as text or JSON, without a command to replay it.
    void printResult(const Result& result) const;

    /// The course that --course names or that the working folder is in; failing both, the kit's.
    Course courseOrShipped() const;

    /// The root of the course that --course names or that the working folder is in; failing both,
    /// where to start one.
    fs::path courseToAddTo() const;

    Kit kit;
    RunOptions run;
    Style style;
};

/// Changes the student's progress. If that cannot be stored, it only warns.
void saveProgress(const Course& course, const Exercise& exercise,
                  const std::function<void(ExerciseProgress&)>& change);

/// Reveals one more hint, and returns all that the student may see now.
std::vector<ShownHint> revealHint(const Course& course, const Exercise& exercise);

} // namespace gpulab
