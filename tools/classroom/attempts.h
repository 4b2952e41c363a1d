// Adds a download to an exercise's record.
#pragma once

#include "classroom/download.h"
#include "classroom/term.h"

namespace gpulab {

struct ImportContext {
    const Course& course;
    const std::vector<Exercise>& graded;
    Starters& starters;
    const Texts& texts;
    std::string origin; ///< The download's path.
    int run = 0;
    bool hosted = false; ///< The student is at a platform's autograder, and can hand in again.
};

/// An attempt that is there already is not added again, and stays as old as it was.
/// @throws UsageError if the download seems to be another exercise's, and would replace attempts.
void addAttempts(TermExercise& record, const Exercise& exercise, const Download& download,
                 const ImportContext& context);

} // namespace gpulab
