// The course, a student's progress in it, and an exercise's hints, for a terminal.
#pragma once

#include "course/hints.h"
#include "report/text.h"

namespace gpulab {

std::string courseText(const Course& course, const Progress& progress, const Style& style);

std::string hintsText(const Exercise& exercise, const std::vector<ShownHint>& shown,
                      const Style& style);

} // namespace gpulab
