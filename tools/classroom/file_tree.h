// Files gathered in memory, for a bundle, a handout or the site.
#pragma once

#include "backends/kit.h"
#include "course/course.h"

#include <map>

namespace gpulab {

/// Bytes, by relative path. Those that begin with `#!` are to be executable.
using FileTree = std::map<std::string, std::string>;

/// Adds a file, or a folder's files without clutter and CMake's build folders, at `to`. What does
/// not exist adds nothing.
void addFiles(FileTree& tree, const fs::path& from, const fs::path& to);

/// The same, at the path that `from` has in the course. @throws UsageError if it lies outside.
void addCourseFiles(FileTree& tree, const Course& course, const fs::path& from);

/// What it takes to build the kit, with no solution's code. @throws MachineError
FileTree kitSource(const Kit& kit);

/// Replaces each `@NAME@` in every file. What is filled in is not searched again.
void fillIn(FileTree& tree, const std::map<std::string, std::string>& values);

} // namespace gpulab
