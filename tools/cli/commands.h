// The commands, one to a file. Each returns the exit status.
#pragma once

#include "judge/judge.h"
#include "report/json.h"
#include "report/text.h"

namespace gpulab {

enum ExitStatus : std::uint8_t { exitPassed = 0, exitFault = 1, exitUsage = 2, exitIncomplete = 3 };

/// Every option of every command. main.cpp says which command takes which.
struct Options {
    bool json = false;
    std::string course;
    std::optional<std::string> device;

    std::string id;
    std::vector<std::string> ids;
    std::string from;
    bool solution = false;
    std::vector<std::string> stages;
    std::optional<std::uint64_t> seed;
    std::optional<std::string> model;
    std::string out;
    std::vector<std::string> outs;

    std::string results, title;
    std::optional<double> peak, bandwidth, cores, clock, operations, bytes, seconds;
    std::vector<std::string> gpus, roofs;
    bool measure = false;

    std::vector<std::string> parts;
    bool untimed = false;
    unsigned jobs = 0;

    std::string path, student, gradebook, column, due, protection, visibility;
    std::string platform, platformOut;
    std::vector<std::string> slurmOptions, files;
    std::optional<std::size_t> task;
    std::size_t tasks = 1;
    bool single = false, again = false, keepGoing = false, slurm = false, selfTest = false;
    bool remove = false;

    bool all = false, allowLeaks = false;

    /// The rules that `grade` and `bundle` share, as flags for a script's own `gpulab grade`.
    std::vector<std::string> gradingFlags() const;
};

/// What every command is given.
struct Invocation {
    Options options;
    Kit kit;
    RunOptions run;
    Style style;

    /// Writes to standard output, over any progress line.
    static void print(const std::string& text);

    /// Writes to standard output, or to standard error if that is kept for JSON.
    void tell(const std::string& text) const;

    /// Writes a line to standard error.
    static void warn(const std::string& text);

    /// Changes the student's progress. Where that cannot be stored, it warns and goes on.
    static void remember(const Course& course, const Exercise& exercise,
                         const std::function<void(ExerciseProgress&)>& change);

    /// Whether the files are those in the exercise's own folder, whose results count as progress.
    bool ownFiles() const { return !options.solution && options.from.empty(); }

    /// The course that --course names or that the caller stands in; failing both, the kit's own.
    Course courseOrShipped() const;

    /// The files that --from or --solution name, or those in the exercise's own folder.
    Submission submissionFor(const Exercise& exercise) const;

    /// The `gpulab check` command that gives `result` again.
    std::string replayOf(const Result& result) const;
};

Invocation makeInvocation(Options options);
int exitStatusOf(Verdict verdict);

/// Failed rows give `failure`; otherwise rows that were not run give exitIncomplete.
int exitStatusOf(const std::vector<StatusRow>& rows, ExitStatus failure);

/// Returns how many hints the student may see now.
std::size_t revealHint(const Course& course, const Exercise& exercise);

int runBundle(const Invocation& call);
int runCheck(const Invocation& call);
int runDevices(const Invocation& call);
int runDocs(const Invocation& call);
int runDoctor(const Invocation& call);
int runGrade(const Invocation& call);
int runHandout(const Invocation& call);
int runHint(const Invocation& call);
int runList(const Invocation& call);
int runNew(const Invocation& call);
int runPack(const Invocation& call);
int runProfile(const Invocation& call);
int runRoofline(const Invocation& call);
int runShow(const Invocation& call);
int runVerify(const Invocation& call);
int runWatch(const Invocation& call);

} // namespace gpulab
