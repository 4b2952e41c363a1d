// The course as students get it.
#pragma once

#include "classroom/file_tree.h"
#include "course/handout_record.h"

namespace gpulab {

/// Where a handout has its task for Visual Studio Code.
constexpr const char* editorTasksFile = ".vscode/tasks.json";

/// The exercises' folders and problems, and the files that lie loose in their units and in
/// `exercises/`. Answers, backups, archives and the starters of a language that is not offered are
/// left out.
FileTree studentsFiles(const Course& course, const std::vector<Exercise>& exercises);

/// Those, with a course.toml, a README, an editor's task and the students' part of the kit. Unless
/// `withKit`, that is only a few pages of the manual.
FileTree handoutOf(const Kit& kit, const Course& course, const std::vector<Exercise>& exercises,
                   bool withKit);

/// Whether it is a students' copy, and not one that an instructor has made into a course.
bool isHandout(const Course& course);

/// A Markdown table of the exercises for each unit, with links from the course's root.
std::string exerciseTables(const std::vector<Exercise>& exercises);

/// @throws UsageError, naming each place, if `files` give away a solution of `course`.
void refuseLeaks(const Course& course, const FileTree& files);

/// @throws UsageError if `out` is the course's own folder, or lies among its files.
void refuseCourseFolder(const Course& course, const fs::path& out);

} // namespace gpulab
