// Judges the submissions that lie in a Store, side by side.
#pragma once

#include "classroom/store.h"
#include "judge/judge.h"

namespace gpulab {

struct GradingTask {
    std::string student;
    std::size_t exercise = 0; ///< An index into the grader's.
    fs::path files{};         ///< If empty, those in the store.
};

struct GraderOptions {
    unsigned jobs = 1;
    bool untimed = false; ///< Leaves out timing that earns no marks.
    bool keepGoing = false;
    std::optional<Protection> protection;
    std::vector<fs::path> secrets;
    std::optional<Visibility> visibility; ///< Of private cases, in the place of their files'.
};

class Grader {
public:
    Grader(Kit kit, const Course& course, std::vector<Exercise> exercises, const Store& store,
           GraderOptions options);

    const std::vector<Exercise>& exercises() const { return exercises_; }

    /// The stored result, if it is of these files, this rubric and this seed.
    std::optional<Result> matchingResult(const GradingTask& task) const;

    /// Whether there is one, and it has every stage, and nothing pending.
    bool isCurrent(const GradingTask& task) const;

    /// The result for files that cannot be judged. Unless `earnsNothing`, its points are pending.
    Result refusal(const GradingTask& task, const std::vector<std::string>& problems,
                   bool earnsNothing) const;

    /// Finds the sandbox and this machine's pace. With `rehearse`, it also judges each solution, or
    /// the starter where there is none.
    /// @throws MachineError if there is no protection, or a scored stage cannot run.
    void prepare(bool rehearse);

    /// After prepare(). @throws MachineError only if the disk is full.
    Result judgeOne(const GradingTask& task) const;

    /// Judges and stores each. `done` is called from one thread at a time.
    void run(const std::vector<GradingTask>& tasks,
             const std::function<void(const GradingTask&, const Result&)>& done) const;

private:
    Submission submissionOf(const GradingTask& task) const;
    Provenance provenanceOf(const GradingTask& task) const;
    JudgeOptions optionsFor(std::size_t exercise) const;
    Judgement judgeInTurn(Kit kit, const GradingTask& task) const;
    std::string obstacleTo(std::size_t exercise, bool rehearse) const;

    Kit kit_;
    const Course& course_;
    std::vector<Exercise> exercises_;
    const Store& store_;
    GraderOptions options_;
    std::uint64_t seed_;
    std::vector<PrivateCases> privateCases_;
    std::vector<std::string> rubricHashes_;
};

} // namespace gpulab
