// How late a student's work is, as far as the downloads and the instructor tell.
#pragma once

#include "classroom/extensions.h"
#include "classroom/graded_work.h"

namespace gpulab {

/// Stands for any number of days.
constexpr int unknownDays = 1'000'000;

/// The days that have begun between `due` and `seconds` since 1970, or 0 within the grace. A day
/// ends when the clocks of the due date's zone show its time again, so it may have 23 or 25 hours.
int daysLate(std::int64_t seconds, const DateTime& due, int graceMinutes);

/// What extensions.csv says of one student's or team's work.
struct Deadline {
    std::optional<Moment> extension;
    std::vector<Moment> handedIn; ///< A team's members may have a row each.
    std::string outdatedRow;      ///< The place of a time that was given for an earlier attempt.
    bool refusedLater = false;    ///< A later attempt came after the cut-off.
};

struct WorkLateness {
    Lateness shown;
    int leastDays = 0, mostDays = 0; ///< They differ if the time is not known.
    DateTime extendedTo;             ///< Unknown if there is no extension, or no due date.
    bool replacesWork = false;       ///< Another attempt has other work.
    std::string outdatedRow;
};

/// `isOutdated` says whether a row was written before the work came in.
Deadline deadlineOf(const TermExercise& exercise, const GradedWork& work,
                    const std::vector<ExtensionRow>& rows,
                    const std::function<bool(const ExtensionRow&)>& isOutdated);

/// Only `files` decide it. Each counts from the first of the work's attempts that has it.
WorkLateness latenessOf(const TermExercise& exercise, const GradedWork& work,
                        const FileHashes& files, const Deadline& deadline);

/// If the work came after the cut-off and earlier work did not, the latest of that takes its place.
void applyCutoff(const TermExercise& exercise,
                 const std::vector<std::vector<StudentIndex>>& members, GradedWork& work,
                 Deadline& deadline);

/// Such as "each day late costs 10% of the maximum".
std::string describe(const LatePolicy& policy);

} // namespace gpulab
