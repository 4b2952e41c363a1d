// Judges students' files side by side, and stores the results.
#pragma once

#include "classroom/store.h"
#include "classroom/texts.h"
#include "judge/judge.h"

namespace gpulab {

struct GradingTask {
    std::string student, exercise;
    FileHashes files; ///< All of the exercise's: the student's own, and the starter's.

    /// As a result's provenance has it.
    std::string submissionHash() const;
};

struct GraderOptions {
    unsigned jobs = 1;
    bool untimed = false; ///< Leaves out timing that earns no marks.
    bool keepGoing = false;
    std::optional<Protection> protection;
    std::vector<fs::path> secrets;
    fs::path roofs; ///< For those that scored timing is held against, which each run measures anew.
};

class Grader {
public:
    Grader(Kit kit, RunOptions run, const Course& course, const Store& store, const Texts& texts,
           GraderOptions options);

    /// Whether `result` is of today's rubric, seed and gpulab.
    bool followsRules(const Result& result);

    /// Finds the sandbox, the device and this machine's pace. With `rehearse`, it also judges each
    /// exercise's solution, or the starter where there is none.
    /// @throws MachineError if there is no protection, or a scored stage cannot run.
    void prepare(const std::set<std::string>& exercises, bool rehearse);

    /// After prepare(). @throws MachineError only if the disk is full.
    Result judgeOne(const GradingTask& task) const;

    /// Judges and stores each. `done` is called from one thread at a time.
    void run(const std::vector<GradingTask>& tasks,
             const std::function<void(const GradingTask&, const Result&)>& done) const;

private:
    struct Rules {
        PrivateCases privateCases;
        std::map<Visibility, std::string> hashes; ///< A verdict is the same under each.
    };

    const Rules& rulesOf(const std::string& exercise);
    JudgeOptions optionsFor(const Exercise& exercise) const;
    Judgement judgeUnderLock(const RunOptions& run, const GradingTask& task) const;
    std::optional<std::string> skipReason(const Exercise& exercise, bool rehearse) const;

    Kit kit_;
    RunOptions run_;
    const Course& course_;
    const Store& store_;
    const Texts& texts_;
    GraderOptions options_;
    std::map<std::string, Rules> rules_;
};

} // namespace gpulab
