// Names of files and folders, as they come in downloads.
#pragma once

#include <string>
#include <vector>

namespace gpulab {

/// The parts of a path that are not empty.
std::vector<std::string> partsOf(const std::string& path);

/// The last part of a path, and all that comes before it.
std::string baseNameOf(const std::string& path);
std::string parentOf(const std::string& path);

/// In lower case and with its dot; "" if there is none.
std::string extensionOf(const std::string& path);

/// "Kernel (1).CL", "kernel-2.cl", "kernel-<UUID>.cl" and "kernel.cl.txt" all give "kernel.cl".
std::string plainFileName(const std::string& name);

/// Whether a path is an editor's, an archiver's, a build's or version control's.
bool isClutter(const std::string& path);

/// A name that is safe as a folder's: letters of any script, digits and "-_.@".
std::string folderNameOf(const std::string& text);

/// The first few, with commas, for a message.
std::string listed(std::vector<std::string> names);

} // namespace gpulab
