// A compiler's log as findings.
#pragma once

#include "course/submission.h"

namespace gpulab {

/// The first error of a host or kernel compiler's log, after any stray characters in `file`.
std::vector<Finding> compileFindings(const std::string& log, const std::string& file,
                                     const Submission& submission);

} // namespace gpulab
