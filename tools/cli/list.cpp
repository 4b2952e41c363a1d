#include "cli/commands.h"
#include "report/course_view.h"

namespace gpulab {

int runList(const Invocation& call) {
    const Course course = loadCourse(call.options.course);
    const Progress progress = readProgress(course, Invocation::warn);
    Invocation::print(call.options.json ? courseJson(course, progress)
                                        : courseText(course, progress, call.style));
    return exitPassed;
}

} // namespace gpulab
