// What the argument of `gpulab check` names. It may be a path in the place of an exercise's id.
#pragma once

#include "cli/shared_options.h"

namespace gpulab {

/// If `subject.id` is a path into an exercise or its solution, this changes the options to those
/// that name the same: the id, and where the path settles them, the course and the language.
/// @throws UsageError with the command to use instead, if the files belong to no exercise.
void resolveCheckTarget(GlobalOptions& globals, SubjectOptions& subject);

} // namespace gpulab
