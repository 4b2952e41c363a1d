// The `technique` stage: an exercise's budgets, held against the counts.
#pragma once

#include "course/course.h"
#include "result/profile.h"

namespace gpulab {

std::vector<Finding> checkBudgets(const Budgets& budgets, const Profile& profile);

/// Each budget that is set, beside what was counted for it.
std::vector<BudgetFigure> budgetFigures(const Budgets& budgets, const Profile& profile);

} // namespace gpulab
