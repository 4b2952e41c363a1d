// Whether a course has its exercises in an order that can be taught.
#pragma once

#include "course/course.h"

namespace gpulab {

/// One sentence for each prerequisite that does not come earlier in the course.
std::vector<std::string> unmetPrerequisites(const Course& course, const Exercise& exercise);

} // namespace gpulab
