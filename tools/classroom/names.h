// Names of students and of files, as they come in downloads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

/// The parts of a path that are not empty.
std::vector<std::string> partsOf(const std::string& path);

/// ASCII letters only.
std::string lowered(std::string text);

/// "Kernel (1).CL", "kernel-2.cl" and "kernel.cl.txt" all give "kernel.cl".
std::string plainFileName(const std::string& name);

/// Whether a path is an editor's, an archiver's, a build's or version control's.
bool isClutter(const std::string& path);

/// A name that is safe as a folder's: letters of any script, digits and "-_.@".
std::string folderNameOf(const std::string& text);

/// Seconds for a year, month, day, hour and minute, and perhaps a second, with any separators. No
/// time zone is applied.
std::optional<std::int64_t> timeIn(const std::string& text);

} // namespace gpulab
