// The work of `gpulab grade`, from a download to the marks in the term's folder.
#pragma once

#include "classroom/grader.h"
#include "classroom/platforms.h"
#include "report/json.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

/// The settings that hold wherever the judging is done: here, on a cluster or on a platform.
struct GradingRules {
    std::optional<Protection> protection; ///< By default the strongest that works.
    std::optional<Visibility> visibility; ///< Replaces that of private.toml.
    bool untimed = false;                 ///< Leaves out timing that earns no marks.
    bool keepGoing = false;               ///< Starts even if a scored stage cannot run.

    /// As arguments, for the scripts that call `gpulab grade`.
    std::vector<std::string> flags() const;
};

/// Whatever is left empty stays as the term's folder has it.
struct GradingOptions {
    std::vector<std::string> exercises;
    fs::path out; ///< The term's folder.
    fs::path download;
    bool single = false; ///< The download is one submission, whatever it looks like.
    GradingRules rules;
    std::optional<unsigned> jobs; ///< By default one for every two cores.

    fs::path gradebook;
    std::string column, due;

    std::string student;
    std::vector<std::string> files; ///< The student's, to grade in the place of those picked.
    bool again = false;             ///< Judges even what has a current result.
    bool remove = false;            ///< The student's attempts, or else the exercises.

    bool slurm = false;
    std::vector<std::string> sbatchOptions;

    std::optional<Platform> platform; ///< Set when this runs on a hosted autograder,
    fs::path platformOut;             ///< which reads the results from this file.
};

struct GradingOutcome {
    GradingSummary summary;
    bool wroteGradebook = false;
    bool needsReview = false;  ///< Some mark of the term is held for a person to decide.
    bool singleFailed = false; ///< The download is one submission, and it has a fault.
};

struct ReplayedMark {
    Result result;
    std::vector<std::string> holds; ///< Why a person must decide.
    std::optional<double> storedPoints;
};

/// Called for each result, from one thread at a time. `done` of `total` are judged by then.
using OnJudged = std::function<void(const GradingTask& task, const Result& result, std::size_t done,
                                    std::size_t total)>;

/// Adds the download to the term, judges what has changed, and writes marks, feedback and reports.
/// @throws UsageError, MachineError
GradingOutcome gradeTerm(const Kit& kit, const RunOptions& run, const Course& course,
                         const GradingOptions& options, const OnJudged& onJudged);

/// Judges `options.student` again and stores nothing. Returns one mark for each exercise named.
std::vector<ReplayedMark> replayStudent(const Kit& kit, const RunOptions& run, const Course& course,
                                        const GradingOptions& options);

/// Judges and stores the share of element `index` in a Slurm array of `count`.
void gradeSlurmShare(const Kit& kit, const RunOptions& run, const Course& course,
                     const GradingOptions& options, std::size_t index, std::size_t count,
                     const OnJudged& onJudged);

/// Tries the sandbox and the exercises. @throws MachineError if this machine cannot grade them.
void selfTestGrading(const Kit& kit, const RunOptions& run, const Course& course,
                     const GradingOptions& options);

} // namespace gpulab
