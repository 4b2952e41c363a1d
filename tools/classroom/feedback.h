// The page that a student gets back.
#pragma once

#include "classroom/records.h"
#include "judge/kit.h"

namespace gpulab {

/// `results` has one for each mark of `record`. Only what the student may see is shown.
std::string feedbackPage(const Kit& kit, const Course& course, const Record& record,
                         const std::vector<Result>& results);

} // namespace gpulab
