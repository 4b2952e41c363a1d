// Holds the numbers in a lab sheet against the rubric that they were copied from.
#pragma once

#include "course/course.h"

namespace gpulab {

/// The budgets and the speed target that the section "Marks" of `sheet` does not state, each as
/// "min-reuse = 6". A number may be written as a percentage, and stands for one budget only.
std::vector<std::string> unstatedBudgets(const std::string& sheet, const Rubric& rubric);

} // namespace gpulab
