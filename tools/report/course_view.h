// The course, a student's progress in it, and an exercise's hints, for a terminal.
#pragma once

#include "course/progress.h"
#include "report/text.h"

namespace gpulab {

std::string courseText(const Course& course, const Progress& progress, const Style& style);

/// The first `shown` hints.
std::string hintsText(const Exercise& exercise, std::size_t shown, const Style& style);

} // namespace gpulab
