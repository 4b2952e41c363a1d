// The marks of a class, and grades.csv.
#pragma once

#include "classroom/overrides.h"
#include "classroom/store.h"
#include "classroom/term.h"

#include <memory>

namespace gpulab {

/// One of the things that a mark is the sum of.
struct MarkItem {
    enum class Kind : std::uint8_t { Judged, ByHand, Late, Adjustment };
    Kind kind = Kind::Judged;
    std::string label;
    double points = 0, maximum = 0;
    std::string comment;
};

/// One student's mark for one exercise. Every output file shows this, and decides nothing.
struct ExerciseMark {
    std::optional<double> points; ///< Absent while it is held, and if nothing was handed in.
    std::shared_ptr<const Result> result;  ///< Null if nothing was handed in. A team shares one.
    std::optional<Override> override;      ///< Set only if it stands.
    std::vector<std::string> holds;        ///< Why a person must decide.
    std::vector<std::string> notes;        ///< For the instructor.
    std::vector<std::string> studentNotes; ///< Those of the notes that the student sees.
    /// The paths under which the graded files were handed in, by their names in the exercise.
    std::map<std::string, std::string> gradedFiles;
    Lateness late;
    bool isSubmitter = false; ///< Not so for the other members of a team.
    bool inATeam = false;
    std::vector<MarkItem> items; ///< Empty if the mark is the judged score, or an override.
    DateTime extendedTo;
    bool isPenalized = false; ///< The late policy applies, whatever the work has earned.

    /// Whether private cases count that the student may not see yet.
    bool hidesCases() const;
};

/// The mark for work that has this result, if any. `outdated` says that the override was written
/// for an earlier attempt.
ExerciseMark markOf(const PickedFiles& picked, std::shared_ptr<const Result> result,
                    const std::optional<Override>& override, bool outdated);

struct BreakdownRow {
    std::string label, points, comment;
    bool isSum = false;
};

/// How the mark comes about. Unless `final`, it has nothing that depends on the verdict.
std::vector<BreakdownRow> breakdownOf(const TermExercise& exercise, const ExerciseMark& mark,
                                      bool final);

/// The same on one line.
std::string breakdownText(const TermExercise& exercise, const ExerciseMark& mark, bool final);

/// A result whose points are all pending, for these reasons.
Result unjudgedResult(const TermExercise& exercise, const std::vector<std::string>& reasons);

enum class MarkStatus : std::uint8_t { Graded, Review, Nothing };

struct Record {
    StudentIndex student = 0;
    std::string key;
    Person person;
    std::vector<ExerciseMark> marks; ///< One for each of the term's exercises.

    /// `some` are indices into the term's exercises; none means all.
    MarkStatus status(const std::vector<std::size_t>& some = {}) const;

    /// Weighted. Absent if a mark is held, or nothing at all was handed in.
    std::optional<double> total(const std::vector<TermExercise>& exercises,
                                const std::vector<std::size_t>& some = {}) const;
};

double maxTotal(const std::vector<TermExercise>& exercises,
                const std::vector<std::size_t>& some = {});

std::string gradesCsv(const std::vector<Record>& records,
                      const std::vector<TermExercise>& exercises);

MarkList markListOf(const std::vector<Record>& records, const std::vector<TermExercise>& exercises);

/// One line for each mark that differs, of the exercises that had marks before.
std::vector<std::string> changesBetween(const MarkList& before, const MarkList& now);

} // namespace gpulab
