// Lists the files of a folder or an archive, with those of the archives within, and keeps the text
// of those that may be source code. What is read is never changed.
#pragma once

#include "classroom/handin.h"
#include "classroom/texts.h"
#include "course/course.h"

namespace gpulab {

constexpr std::size_t maxHandinSources = 5000, maxHandinBytes = 64 << 20;

/// The files in a folder, or in an archive that may hold a whole class.
/// @throws ReadError if that archive cannot be read.
std::vector<SubmittedFile> filesIn(const fs::path& path, const Course& course, Texts& texts);

/// One student's file or archive, under its own name.
std::vector<SubmittedFile> filesOfOne(const fs::path& file, const Course& course, Texts& texts);

/// In OpenCL C.
bool definesKernel(const std::string& text);
bool definesCudaKernel(const std::string& text);

/// Whether a file is CUDA: by the kernels that it defines, or else by the ending of its name.
bool isCudaSource(const std::string& path, const std::string& text);

} // namespace gpulab
