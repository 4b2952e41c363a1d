#include "authoring/handout.h"

#include "authoring/markdown.h"
#include "authoring/student_kit.h"
#include "classroom/names.h"
#include "course/leaks.h"
#include "course/mistakes.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {

namespace {

/// An archive, or an editor's backup, may hold a solution where the search for leaks cannot see.
bool isWithheld(const fs::path& file) {
    const std::string name = lowercase(file.filename().string());
    return name == variantsFile(Language::OpenCl) || name == variantsFile(Language::Cuda) ||
           name == "private.toml" || name == allowedLeaksFile || name.ends_with('~') ||
           name.starts_with('#') ||
           std::set<fs::path>{".zip", ".tar", ".gz",  ".tgz", ".xz",  ".bz2",
                              ".7z",  ".bak", ".new", ".rej", ".orig"}
               .contains(fs::path(name).extension());
}

void addLooseFiles(FileTree& tree, const Course& course, const fs::path& folder) {
    for (const fs::path& file : fs::directory_iterator(folder)) {
        if (fs::is_regular_file(file) && !isClutter(file.filename())) {
            addCourseFiles(tree, course, file);
        }
    }
}

void removeOtherLanguages(FileTree& tree, const Course& course, const Exercise& exercise) {
    for (const auto& [language, parts] : exercise.parts) {
        if (exercise.offers(language)) {
            continue;
        }
        for (const std::string& name : parts.files) {
            tree.erase((exercise.folder / name).lexically_relative(course.root));
        }
    }
}

} // namespace

FileTree studentsFiles(const Course& course, const std::vector<Exercise>& exercises) {
    FileTree tree;
    addLooseFiles(tree, course, course.root / "exercises");
    for (const Exercise& exercise : exercises) {
        addLooseFiles(tree, course, exercise.folder.parent_path());
        addCourseFiles(tree, course, exercise.folder);
        addCourseFiles(tree, course, exercise.problemFolder);
    }
    for (const Exercise& exercise : exercises) {
        removeOtherLanguages(tree, course, exercise);
    }
    std::erase_if(tree, [](const auto& file) { return isWithheld(file.first); });
    // Written anew, it names no other exercise and has none of the instructor's comments.
    tree["exercises/course.toml"] = courseFileOf(course, exercises);
    return tree;
}

std::string exerciseTables(const std::vector<Exercise>& exercises) {
    std::string text;
    std::string unit;
    for (const Exercise& e : exercises) {
        if (std::exchange(unit, e.unit) != e.unit) {
            text += fmt::format("\n#### {}\n\n| Lab sheet | Id | Points |\n|---|---|---|\n",
                                markdownText(unit));
        }
        const std::string sheet = fmt::format("exercises/{}/{}/README.md", e.unit, e.id);
        text += fmt::format("| [{}]({}) | `{}` | {:g} |\n", markdownText(e.title), sheet, e.id,
                            e.weight * (e.rubric.maxScore() + pointsOf(e.byHand)));
    }
    return text;
}

FileTree handoutOf(const Kit& kit, const Course& course, const std::vector<Exercise>& exercises,
                   bool withKit) {
    const fs::path templates = kit.data("templates");
    FileTree tree;
    addFiles(tree, templates / "handout/README.md", "README.md");
    const auto ifKit = [&](const char* file) {
        return withKit ? readFile(templates / "handout" / file) : "";
    };
    fillIn(tree, {{"TITLE", markdownText(course.title)},
                  {"FIRST", fmt::format("exercises/{}/{}", exercises[0].unit, exercises[0].id)},
                  {"BUILD", ifKit("build.txt")},
                  {"SETUP", ifKit("setup.txt")},
                  {"EXERCISES", exerciseTables(exercises)}});
    addFiles(tree, templates / "vscode/tasks.json", editorTasksFile);
    const FileTree sheets = studentsFiles(course, exercises);
    tree.insert(sheets.begin(), sheets.end());
    // A student's gpulab was built from the old copy, so only the new one has the fixes to the kit.
    const bool passOn = isHandout(course) && withKit == fs::exists(course.root / quickstartScript);
    tree.merge(passOn ? kitInHandout(course.root) : studentKit(kit, withKit, sheets));
    return tree;
}

bool isHandout(const Course& course) {
    return fs::exists(course.root / handoutRecord) && !fs::exists(course.root / "solutions");
}

void refuseLeaks(const Course& course, const FileTree& files) {
    if (const std::vector<std::string> leaks = findLeaks(course, files); !leaks.empty()) {
        throw UsageError(
            fmt::format("nothing was written, because it would give a solution away:\n  {}\nTake "
                        "that out. If students are meant to see it, list the line or the file in "
                        "{} beside that solution:\n  format = 1\n  lines = ['...']\n  files = "
                        "['exercises/...']\nOr pass --allow-leaks, which turns the search off.",
                        fmt::join(leaks, "\n  "), allowedLeaksFile));
    }
}

void refuseCourseFolder(const Course& course, const fs::path& out) {
    if (liesWithin(out, course.root / "exercises") || liesWithin(out, course.root / "solutions") ||
        (liesWithin(out, course.root) && liesWithin(course.root, out))) {
        throw UsageError(fmt::format(
            "{} is where the course itself is. Name another folder; to update a copy of a "
            "course, give the newer one with --course DIR.",
            out.string()));
    }
}

} // namespace gpulab
