// The kit's sentences are written in OpenCL's words. This puts them into the student's.
#pragma once

#include "result/finding.h"
#include "result/language.h"

namespace gpulab {

/// "work-items of a group" becomes "threads of a block". The student's own names stay as they are:
/// whatever stands in backquotes, and the name in "kernel 'name'".
std::string inWordsOf(Language language, std::string_view text);

/// Rewords each finding, and gives it the language's own advice if it has none.
void reword(Language language, std::vector<Finding>& findings);

} // namespace gpulab
