#include "authoring/new_exercise.h"
#include "cli/commands.h"

#include <fmt/format.h>

namespace gpulab {

int runNew(const Invocation& call) {
    const Options& options = call.options;
    const fs::path found = findCourse(options.course);
    const fs::path root =
        found.empty() ? fs::weakly_canonical(fs::current_path() / options.course) : found;
    std::string path = options.path;
    path.erase(path.find_last_not_of('/') + 1);
    const FolderChanges changes = addExercise(call.kit, root, path);

    std::string text = fmt::format("{} {}:\n", found.empty() ? "Started a course in" : "Added to",
                                   oneLine(root.string()));
    for (const std::string& file : changes.added) {
        text += "  " + file + "\n";
    }
    text += fmt::format(
        "\nIt is last in exercises/course.toml, and it squares an array. Make it your own, "
        "starting with\nproblem/problem.cpp, and run: gpulab verify {}{}\n",
        fs::path(path).filename().string(),
        options.course.empty() ? "" : " --course " + shellWord(options.course));
    Invocation::print(options.json ? changesJson(changes) : text);
    return exitPassed;
}

} // namespace gpulab
