// From a judged score to a mark: points given by hand, the late penalty and adjustments.
#pragma once

#include "classroom/hand_points.h"
#include "classroom/lateness.h"
#include "classroom/records.h"

namespace gpulab {

/// What points.csv gives one student for one exercise.
struct HandMarks {
    std::vector<MarkItem> parts, adjustments;
    std::vector<std::string> holds; ///< Points are missing, in dispute, or for an earlier attempt.
};

/// A part that the student has no points for takes those of the rest of `team`.
HandMarks handMarksOf(const TermExercise& exercise, StudentIndex student,
                      const std::vector<StudentIndex>& team, const HandRows& rows,
                      const std::function<bool(const HandRow&)>& isOutdated);

/// Completes what markOf() gave. An override stays the whole mark.
void completeMark(ExerciseMark& mark, const TermExercise& exercise, const HandMarks& hand,
                  const WorkLateness& late);

} // namespace gpulab
