// A student's progress, in `.gpulab/progress.json` of the course.
#pragma once

#include "course/submission.h"
#include "result/result.h"

#include <functional>

namespace gpulab {

/// One timed state of the student's files.
struct TimedAttempt {
    std::string files, device;
    double seconds = 0, operations = 0, bytes = 0;
    bool integerWork = false;
};

/// One state of the student's files, as the model saw it.
struct PredictedAttempt {
    std::string files, gpu, caseName;
    double seconds = 0, trafficBytes = 0;
};

struct ExerciseProgress {
    std::size_t hintsShown = 0;
    /// Which those are, from 0, in the order that they were revealed. Any that it lacks are the
    /// first of the others, as in a file that has only the count.
    std::vector<std::size_t> hintOrder;
    std::vector<std::string> findings; ///< Their kinds in the last verdict, the first to fix first.
    std::string files; ///< The hash of those that were last checked; empty if none were.
    std::string verdict;
    double score = 0, pendingScore = 0, bestScore = 0;
    std::vector<TimedAttempt> attempts;        ///< The oldest first.
    std::vector<PredictedAttempt> predictions; ///< Likewise.
};

/// By exercise id. Entries of exercises that have left the course are kept.
using Progress = std::map<std::string, ExerciseProgress>;

/// It is the kit's own, and Git ignores it.
fs::path progressFolderOf(const Course& course);

/// A damaged file is put aside under another name, and `warn` is told.
/// @throws UsageError if a newer gpulab wrote it, and MachineError if it cannot be read.
Progress readProgress(const Course& course, const std::function<void(const std::string&)>& warn);

/// Changes one entry. Other processes wait meanwhile, and a crash leaves the old file or the new.
void updateProgress(const Course& course, const std::string& id,
                    const std::function<void(ExerciseProgress&)>& change,
                    const std::function<void(const std::string&)>& warn);

/// Takes the marks if every scored stage was asked for, and the timing and the prediction if
/// there are any. The findings of any check that fails are taken too. Gives `result` the time of
/// the last attempt.
void recordResult(ExerciseProgress& entry, const Exercise& exercise, const Submission& submission,
                  Result& result);

enum class State : std::uint8_t { New, Failed, Incomplete, Passed, Edited };

State stateOf(const Exercise& exercise, const Progress& progress);
std::string_view nameOf(State state);

/// The first exercise after `after`, and then from the start, in which something is left to do.
const Exercise* nextExercise(const Course& course, const Progress& progress,
                             const Exercise* after = nullptr);

} // namespace gpulab
