#include "authoring/new_exercise.h"
#include "cli/invocation.h"

#include <fmt/format.h>

namespace gpulab {
namespace {

struct NewOptions {
    std::string name;

    void declare(OptionParser parser) {
        parser.add("name", name, "<unit>/<id>, such as 08-sorting/bitonic").required();
    }
};

int runNew(const Invocation& call, const NewOptions& options) {
    const fs::path root = call.courseToAddTo();
    const bool startsCourse = findCourse(root).empty();
    std::string name = options.name;
    while (name.ends_with('/')) {
        name.pop_back();
    }
    const FolderChanges changes = addExercise(call.kit, root, name);

    std::string text = fmt::format("{} {}:\n", startsCourse ? "Started a course in" : "Added to",
                                   oneLine(root.string()));
    for (const std::string& file : changes.added) {
        text += "  " + file + "\n";
    }
    text += "\nIt is last in exercises/course.toml, and it squares an array. Make it your own, "
            "starting with\nproblem/problem.cpp, and run: gpulab verify " +
            fs::path(name).filename().string();
    if (!call.course.empty()) {
        text += " --course " + shellWord(call.course);
    }
    print(call.json ? changesJson(changes) : text + "\n");
    return exitPassed;
}

} // namespace

void addNewCommand(CommandLine& line) {
    line.add("new", "Add a small, complete exercise to a course, or start a course", runNew);
}

} // namespace gpulab
