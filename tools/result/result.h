// The verdict on one exercise.
#pragma once

#include "result/finding.h"
#include "result/prediction.h"

#include <array>

namespace gpulab {

enum class Stage : std::uint8_t { Build, Correctness, Safety, Technique, Speed };
inline constexpr std::array<Stage, 5> allStages{Stage::Build, Stage::Correctness, Stage::Safety,
                                                Stage::Technique, Stage::Speed};

enum class CheckStatus : std::uint8_t { Passed, Failed, NotRun };
enum class Verdict : std::uint8_t { Passed, Failed, Incomplete };

/// When a student may see the private cases' check.
enum class Visibility : std::uint8_t { Visible, AfterDueDate, AfterPublished, Hidden };

/// A count or a share, beside the bound that the rubric sets it.
struct BudgetFigure {
    std::string key; ///< As in exercise.toml.
    double value = 0, budget = 0;
};

struct Check {
    Stage stage = Stage::Build;
    /// What was checked: a number of cases, or else one case, or nothing.
    std::optional<std::size_t> caseCount;
    std::string caseName;
    CheckStatus status = CheckStatus::Passed;
    double score = 0;
    double maxScore = 0;
    std::vector<Finding> findings;
    std::vector<Finding> warnings; ///< These cost no marks.
    std::string reason;            ///< Why it was not run, and the cure.
    /// Set if it was not run because this earlier stage failed: its points are lost, not pending.
    std::optional<Stage> blockedBy;
    /// Set for the check of the private cases, which has no points of its own.
    std::optional<Visibility> visibility;
    std::vector<BudgetFigure> figures;

    /// Such as "12 cases" or "17x19x21".
    std::string name() const;

    /// Whether it was not run, and no earlier failure is why.
    bool isPending() const { return status == CheckStatus::NotRun && !blockedBy; }
};

/// The timed runs of one case. Times are medians.
struct Measured {
    std::string caseName;
    int runs = 0;
    double seconds = 0; ///< All the work that was enqueued, with overlaps counted once.
    double fastestSeconds = 0, slowestSeconds = 0;
    double kernelSeconds = 0;
    double transferSeconds = 0; ///< The student's own transfers.
    double stagingSeconds = 0;  ///< Moving the problem's inputs in and its outputs out.
    double setupSeconds = 0;    ///< Building and allocating, on the first call.
    double wallSeconds = 0;     ///< By the judge's own clock.
    double operations = 0, bytes = 0;
    bool integerWork = false;
    std::optional<double> roofFraction;
    std::vector<std::string> notes;
};

/// What a graded result came from.
struct Provenance {
    std::string submission, rubric;     ///< SHA-256.
    std::string gpulab, course, driver; ///< Versions.
    std::string protection;
};

struct Result {
    std::string exercise;
    Language language = Language::OpenCl; ///< That of the answer.
    std::optional<std::uint64_t> seed;
    std::string device;
    double maxScore = 0;
    std::vector<Check> checks;
    std::optional<Measured> measured;
    std::optional<Prediction> predicted;
    std::string whyNotPredicted; ///< Empty if there is a prediction, or nobody would expect one.
    /// For the student's last attempt with other files, on the same GPU and case.
    std::optional<double> earlierPredictedSeconds;
    /// The job's operations for each byte of global memory that the kernels really asked for.
    std::optional<double> countedIntensity;
    std::string output; ///< What the student's code printed on `outputCase`.
    std::string outputCase;
    std::vector<std::string> review; ///< Reasons for a person to look at this verdict.

    std::optional<Provenance> provenance;

    /// Without the seed and the notes for review, and with only the private check that is visible.
    Result forStudent() const;

    const Check* find(Stage stage) const;
    const Check* privateCheck() const; ///< Null if the private cases were not reached.
    bool passed(Stage stage) const;
    bool has(FindingKind kind) const;
    /// Each finding once, in the order in which to mend them: those of `safety` come ahead of the
    /// wrong results that they may cause.
    std::vector<Finding> findingsToFix() const;
    Verdict verdict() const;
    /// Whether a check that could change the score was kept from running by something else than a
    /// fault.
    bool isUnfinished() const;

    /// The points of the stages, or 0 if a private case is wrong.
    double score() const;
    /// For lists whose rows must add up to score(). A wrong private case takes back the others.
    double rowScore(const Check& check) const;
    double pendingScore() const;
};

/// In 10^9 a second: operations, or bytes if there are none.
double rateOf(const Measured& measured);
std::string rateUnitOf(const Measured& measured);

std::string_view nameOf(Stage stage);
std::string_view nameOf(CheckStatus status);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(Visibility visibility);
std::optional<Visibility> visibilityNamed(std::string_view name);
std::optional<Stage> stageNamed(std::string_view name);

} // namespace gpulab
