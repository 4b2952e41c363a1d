// Chooses the attempt that is graded for each student.
#pragma once

#include "classroom/students.h"
#include "classroom/term.h"

namespace gpulab {

/// What is graded for a student, or for a team.
struct GradedWork {
    std::vector<StudentIndex> members; ///< Whoever handed it in comes first.
    std::size_t attempt = 0;           ///< An index into the exercise's.
    std::vector<std::size_t> history;  ///< All the members' attempts.
    PickedFiles picked;                ///< The attempt's, plus doubts that other attempts raise.
};

/// `members` has those of each attempt, and `teams` those whom the instructor has joined.
std::vector<GradedWork> workOf(const TermExercise& record,
                               const std::vector<std::vector<StudentIndex>>& members,
                               const std::vector<std::vector<StudentIndex>>& teams);

/// Whether it differs from all that its members had handed in by that run.
bool isNewSince(const TermExercise& record, const GradedWork& work, int run);

/// What would be graded if this work had never been handed in. Nothing if there is no other work.
std::optional<GradedWork> workBefore(const TermExercise& record, GradedWork work,
                                     const std::vector<std::vector<StudentIndex>>& members);

} // namespace gpulab
