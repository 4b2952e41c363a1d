// Runs a submission for the pictures that its problem declares.
#pragma once

#include "course/submission.h"
#include "judge/kit.h"
#include "result/figure.h"
#include "result/result.h"

namespace gpulab {

/// The submission must compile. @throws UsageError if the problem has nothing to show.
Figure figureOf(const Kit& kit, const Exercise& exercise, const Submission& submission);

/// Times the problem's traced cases, as far as they are right.
std::vector<Measured> traceOf(const Kit& kit, const Exercise& exercise,
                              const Submission& submission);

} // namespace gpulab
