#include "classroom/bundle.h"
#include "cli/commands.h"

#include <gpulab/detail/errors.h>

namespace gpulab {

int runBundle(const Invocation& call) {
    const Options& options = call.options;
    if (fs::path(options.out).extension() != ".zip") {
        throw detail::UsageError("--out " + options.out + ": the name must end in .zip");
    }
    const Course course = loadCourse(options.course);
    std::vector<std::string> flags;
    flags.insert(flags.end(), options.protection.empty() ? 0 : 1,
                 "--protection=" + options.protection);
    flags.insert(flags.end(), options.visibility.empty() ? 0 : 1,
                 "--visibility=" + options.visibility);
    flags.insert(flags.end(), options.untimed ? 1 : 0, "--untimed");
    flags.insert(flags.end(), options.keepGoing ? 1 : 0, "--keep-going");
    detail::writeFile(options.out, bundleOf(call.kit, course, course.named(options.ids),
                                            *platformNamed(options.platform), flags));
    Invocation::print(options.json ? writtenJson(options.out)
                                   : "Wrote " + oneLine(options.out) +
                                         ". Its README.md says what to do with it. Keep it from "
                                         "students: it holds the seed and any private cases.\n");
    return exitPassed;
}

} // namespace gpulab
