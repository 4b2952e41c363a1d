// The rules by which findings become marks.
#pragma once

#include "course/course.h"

namespace gpulab {

/// Applies the rubric's waivers, fails each check that has a finding, says which
/// checks an earlier failure kept from running, and sets the scores.
void giveMarks(const Rubric& rubric, Result& result);

} // namespace gpulab
