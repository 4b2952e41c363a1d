// The bulk downloads of Canvas, Moodle, Gradescope and Blackboard.
#pragma once

#include "classroom/download.h"

namespace gpulab {

/// Returns nothing unless the names at the top of `files` are mostly one platform's.
std::optional<Download> platformDownload(const std::vector<SubmittedFile>& files,
                                         const Texts& texts);

} // namespace gpulab
