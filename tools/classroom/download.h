// Finds the students in a folder or an archive.
#pragma once

#include "classroom/handin.h"
#include "course/course.h"

#include <gpulab/detail/files.h>

namespace gpulab {

struct Download {
    std::string
        layout; ///< "Canvas", "Moodle", "Gradescope", "Blackboard", "folders" or "one submission".
    std::vector<Handin> handins;
    std::vector<std::string> unclaimed; ///< Files that belong to no student.
};

struct DownloadRequest {
    fs::path path;
    fs::path scratch;  ///< Holds what is unpacked, for as long as the handins are in use.
    fs::path leaveOut; ///< The output folder, if it lies inside `path`.
    bool single = false;
};

/// @throws UsageError if the whole of it cannot be read.
Download openDownload(const DownloadRequest& request, const Course& course);

} // namespace gpulab
