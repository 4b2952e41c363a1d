// Runs a submission for the pictures that its problem declares.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/submission.h"
#include "result/figure.h"
#include "result/result.h"
#include "roofline/roof.h"

#include <gpulab/problem.h>

namespace gpulab {

bool hasFigure(const Problem& problem);

/// The submission must compile. @throws UsageError if the problem has nothing to show.
Figure figureOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission);

/// Where a timed result stands. Its time counts only under its own device's roof.
Point pointOf(std::string label, const Result& result, const Roof& roof);

/// The same for a prediction, under its own GPU's roof.
Point pointOf(std::string label, const Prediction& prediction, Language language, const Roof& roof);

/// Where a timed result stands; or, if the problem has traced cases, those, as far as they are
/// right.
std::vector<Point> pointsOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                            const Submission& submission, const Result& result, const Roof& roof);

} // namespace gpulab
