// private.toml, beside a solution: cases that students do not get.
#pragma once

#include "course/course.h"

namespace gpulab {

struct PrivateCases {
    fs::path file;
    std::vector<std::string> cases; ///< Such as "33x17x40".
    Visibility visibility = Visibility::AfterPublished;
};

/// It has no cases if there is no such file. @throws UsageError
PrivateCases readPrivateCases(const Exercise& exercise);

} // namespace gpulab
