#include "authoring/borrow.h"
#include "cli/invocation.h"
#include "result/units.h"

#include <fmt/format.h>

namespace gpulab {
namespace {

struct BorrowCommandOptions : BorrowOptions {
    void declare(OptionParser parser) {
        parser.add("id", ids, "Exercises of the course that comes with the kit").required();
        parser.add("--unit", unit, "The unit to put them in; by default the one that each has");
        parser.flag("--with-prerequisites", withPrerequisites,
                    "Also those that they build on, and that the course lacks");
    }
};

int runBorrow(const Invocation& call, const BorrowCommandOptions& options) {
    const fs::path root = call.courseToAddTo();
    const bool startsCourse = findCourse(root).empty();
    const BorrowOutcome outcome =
        borrowExercises(loadCourse(call.kit.shippedCourse()), root, options);

    std::string text =
        fmt::format("{} {}, in {}:\n", startsCourse ? "Started a course in" : "Added to",
                    oneLine(root.string()), counted(outcome.changes.added.size(), "file"));
    std::string command = "gpulab verify";
    for (const std::string& path : outcome.paths) {
        text += "  " + path + "\n";
        command += " " + fs::path(path).filename().string();
    }
    for (const std::string& warning : outcome.changes.warnings) {
        text += wrapped("warning: " + warning, 2);
    }
    if (!call.course.empty()) {
        command += " --course " + shellWord(call.course);
    }
    text += "\nThe copies are yours to change. To test them, run: " + command + "\n";
    print(call.json ? changesJson(outcome.changes) : text);
    return exitPassed;
}

} // namespace

void addBorrowCommand(CommandLine& line) {
    line.add("borrow", "Copy some of the kit's exercises into a course, or start a course",
             runBorrow);
}

} // namespace gpulab
