#include "cli/check_target.h"

#include "backends/program_build.h"
#include "cli/loose_program.h"
#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab {
namespace {

std::optional<Course> courseAround(const fs::path& start) {
    const fs::path root = findCourse(start);
    return root.empty() ? std::nullopt : std::optional(loadCourse(root));
}

bool knowsId(const Course& course, const std::string& id) {
    return std::ranges::count(course.knownExercises(), id, &Exercise::id) > 0;
}

/// The exercise whose folder, or whose solution's, has `path`.
const Exercise* exerciseHolding(const Course& course, const fs::path& path) {
    for (const Exercise* exercise : course.knownExercises()) {
        if (liesWithin(path, exercise->folder) || liesWithin(path, exercise->solutionFolder)) {
            return exercise;
        }
    }
    return nullptr;
}

void takeExercise(const Exercise& exercise, const fs::path& path, SubjectOptions& subject) {
    subject.id = exercise.id;
    if (liesWithin(path, exercise.solutionFolder) && subject.from.empty()) {
        subject.solution = true;
    }
    const std::string name = path.filename();
    if (!subject.language && exercise.languages.size() > 1 &&
        std::ranges::count(exercise.knownFiles(), name) > 0) {
        subject.language = languageOfFile(name);
    }
}

/// For a path that is no program either.
std::string adviceOnOtherFiles(const std::optional<Course>& course, const fs::path& path) {
    std::vector<std::string> inside;
    for (const Exercise& exercise : course ? course->exercises : std::vector<Exercise>()) {
        if (liesWithin(exercise.folder, path)) {
            inside.push_back(exercise.id);
        }
    }
    if (!inside.empty()) {
        return fmt::format("Name one of those in it: {}", fmt::join(inside, ", "));
    }
    fs::path folder = fs::is_directory(path) ? path : path.parent_path();
    if (folder.empty()) {
        folder = ".";
    }
    const std::string name = resolved(folder).filename();
    return fmt::format("If it is an answer to one, use `gpulab check {} --from {}{}`. A whole "
                       "program is checked with `gpulab run FILE...`, but no file there has a "
                       "`main`.",
                       course && course->find(name) != nullptr ? name : "<id>", shellWord(folder),
                       course ? "" : " --course DIR");
}

} // namespace

void resolveCheckTarget(GlobalOptions& globals, SubjectOptions& subject) {
    std::optional<Course> course =
        globals.course.empty() ? courseAround("") : loadCourse(globals.course);
    if (subject.id.empty()) {
        const bool outside = !course || exerciseHolding(*course, ".") == nullptr;
        if (const auto command =
                outside && subject.ownFiles() ? runCommandFor(".") : std::nullopt) {
            throw UsageError(
                "this folder is no exercise. To check a program of your own, use:\n  " + *command);
        }
        return;
    }
    if (course && knowsId(*course, subject.id)) {
        return;
    }
    const fs::path path = subject.id;
    if (std::error_code absent; !fs::exists(path, absent)) {
        if (isProgramSource(path) || path.extension() == ".cl" || path.has_parent_path()) {
            throw UsageError(fmt::format("there is no file or folder {}. `gpulab check` takes an "
                                         "exercise, and `gpulab run` a program of your own.",
                                         subject.id));
        }
        return; // It is a wrong id, for which the course has better advice.
    }
    if (const fs::path root = findCourse(path);
        globals.course.empty() && !root.empty() && (!course || course->root != root)) {
        globals.course = fs::proximate(root);
        course = loadCourse(root);
    }
    if (const Exercise* exercise = course ? exerciseHolding(*course, path) : nullptr) {
        const bool isItsFile =
            std::ranges::count(exercise->knownFiles(), path.filename().string()) > 0;
        if (isItsFile || !definesMain(path)) {
            takeExercise(*exercise, path, subject);
            return;
        }
    }
    const std::optional<std::string> command = runCommandFor(path);
    throw UsageError(fmt::format("{} is no exercise. {}", subject.id,
                                 command ? "To check a program of your own, use:\n  " + *command
                                         : adviceOnOtherFiles(course, path)));
}

} // namespace gpulab
