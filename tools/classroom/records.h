// The marks of a class: what is kept in memory of each student, and grades.csv.
#pragma once

#include "classroom/roster.h"
#include "classroom/store.h"
#include "classroom/student_files.h"

#include <set>

namespace gpulab {

struct ExerciseMark {
    /// Absent while a person must decide, and if nothing was handed in.
    std::optional<double> points;
    Picked::State handedIn = Picked::State::Complete;
    std::optional<Override> override;
    std::vector<std::string> notes; ///< For review.
    std::set<Kind> findings;
    std::optional<Measured> measured;
    std::string device;

    /// Whether it was timed, and has no finding but being slow.
    bool isRanked() const;
};

struct Record {
    Handin handin;    ///< Without its files.
    std::string late; ///< "", "late", or how late.
    std::vector<ExerciseMark> marks;

    /// Weighted. Absent if a mark is held, or nothing at all was handed in.
    std::optional<double> total(const std::vector<Exercise>& exercises) const;
    /// "graded", "review" or "nothing".
    std::string status() const;
    /// The handin's notes and the marks', each of those led by its exercise.
    std::vector<std::string> notes(const std::vector<Exercise>& exercises) const;
};

double maxTotal(const std::vector<Exercise>& exercises);

std::string latenessOf(const Handin& handin, std::optional<std::int64_t> due);

/// Whether the files are those of a shipped solution, but for comments and spacing.
bool equalsASolution(const Exercise& exercise, const std::map<std::string, std::string>& files);

/// Fills in `mark`, whose `handedIn` and `override` are set, from the result if there is one.
void takeResult(ExerciseMark& mark, const std::optional<Result>& result);

std::string gradesCsv(const std::vector<Record>& records, const std::vector<Exercise>& exercises);

MarkList markListOf(const std::vector<Record>& records, const std::vector<Exercise>& exercises);

/// One line for each mark that differs. It is empty if there were none before.
std::vector<std::string> changesBetween(const MarkList& before, const MarkList& now);

} // namespace gpulab
