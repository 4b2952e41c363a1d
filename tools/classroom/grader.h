// Judges students' files side by side, and stores the results.
#pragma once

#include "classroom/store.h"
#include "classroom/texts.h"
#include "judge/judge.h"

namespace gpulab {

struct GradingTask {
    std::string student, exercise;
    /// The student's, and the starter's copies of the others. They may be of both languages.
    FileHashes files;

    /// The hash that a result's provenance records.
    std::string submissionHash() const;
};

struct GraderOptions {
    unsigned jobs = 1;
    bool untimed = false; ///< Leaves out timing that earns no marks.
    bool keepGoing = false;
    std::optional<Protection> protection;
    std::vector<fs::path> secrets; ///< Paths that students' code must not be able to read.
    fs::path roofs; ///< The folder for the roofs that scored timing is compared with.
};

class Grader {
public:
    Grader(Kit kit, RunOptions run, const Course& course, const Store& store, const Texts& texts,
           GraderOptions options);

    /// Whether `result` was judged with the current rubric, seed and version of gpulab.
    bool followsRules(const Result& result);

    /// Whether `result` has every stage that judging it again would give. `timed` asks for timing
    /// that earns no marks, where this machine can do it.
    bool hasAllStages(const Result& result, bool timed) const;

    /// Finds the sandbox, the device and this machine's speed. With `dryRun`, it also judges each
    /// exercise's solution, or the starter where there is none. `views` has each exercise once for
    /// each language that is to be judged.
    /// @throws MachineError if there is no protection, or a scored stage cannot run.
    void prepare(const std::vector<Exercise>& views, bool dryRun);

    /// After prepare(). Of answers in two languages, the better counts.
    /// @throws MachineError only if the disk is full.
    Judgement judgeOne(const GradingTask& task) const;

    /// Judges and stores each. `done` is called from one thread at a time.
    void run(const std::vector<GradingTask>& tasks,
             const std::function<void(const GradingTask&, const Result&)>& done) const;

private:
    struct Rules {
        PrivateCases privateCases;
        /// For each visibility, since that does not change a verdict.
        std::map<std::pair<Language, Visibility>, std::string> hashes;
    };

    const Rules& rulesOf(const std::string& exercise);
    JudgeOptions optionsFor(const Exercise& exercise) const;
    Judgement judgeIn(const Exercise& view, const GradingTask& task) const;
    Submission submissionOf(const Exercise& view, const GradingTask& task) const;
    Judgement judgeUnderLock(const RunOptions& run, const Exercise& view,
                             const GradingTask& task) const;
    std::optional<std::string> skipReason(const Exercise& exercise, bool dryRun) const;

    Kit kit_;
    RunOptions run_;
    const Course& course_;
    const Store& store_;
    const Texts& texts_;
    GraderOptions options_;
    std::map<std::string, Rules> rules_;
};

} // namespace gpulab
