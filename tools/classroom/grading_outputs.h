// What gradeTerm() writes once the judging is done: feedback, grades and reports.
#pragma once

#include "classroom/classroom.h"
#include "classroom/grading.h"

namespace gpulab {

/// The outcome has `summary`, completed.
GradingOutcome writeGradingOutputs(const Kit& kit, const RunOptions& run, const Course& course,
                                   const GradingOptions& options, const Store& store,
                                   Classroom& classroom, GradingSummary summary);

} // namespace gpulab
