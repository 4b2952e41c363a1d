#include "cli/invocation.h"
#include "report/course_view.h"

namespace gpulab {
namespace {

int runList(const Invocation& call) {
    const Course course = loadCourse(call.course);
    const Progress progress = readProgress(course, warn);
    print(call.json ? courseJson(course, progress) : courseText(course, progress, call.style));
    return exitPassed;
}

} // namespace

void addListCommand(CommandLine& line) {
    line.add("list", "List the exercises, your marks and what comes next", runList);
}

} // namespace gpulab
