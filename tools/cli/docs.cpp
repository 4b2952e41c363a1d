#include "authoring/handout.h"
#include "authoring/kept_folder.h"
#include "authoring/site.h"
#include "classroom/output_file.h"
#include "cli/commands.h"

#include <algorithm>

namespace gpulab {

int runDocs(const Invocation& call) {
    const Options& options = call.options;
    const Course course = call.courseOrShipped();
    KeptFolder folder(options.out, ".gpulab-site.json");
    refuseCourseFolder(course, options.out);
    refuseToWriteInto({call.kit.source() / "docs"}, options.out);
    folder.refuseOthersFiles({{"index.html", ""}}); // Before the minutes that the plots take.
    std::vector<Exercise> exercises = course.named(options.ids);
    std::ranges::sort(exercises, {}, [&](const Exercise& exercise) {
        return std::ranges::find(course.exercises, exercise.id, &Exercise::id);
    });

    const Site site = siteOf(call.kit, call.run, course, exercises,
                             {options.solution, !options.untimed, options.allowLeaks});
    folder.refuseOthersFiles(site.files);
    FolderChanges changes = folder.update(site.files);
    changes.warnings = site.problems;
    for (const std::string& problem : site.problems) {
        Invocation::warn(problem);
    }
    for (const auto& [kept, aside] : changes.conflicts) {
        Invocation::warn(kept + " was edited, so it is kept. Its new version is " + aside);
    }
    Invocation::print(options.json
                          ? changesJson(changes)
                          : "Wrote " + oneLine((fs::path(options.out) / "index.html").string()) +
                                (options.solution ? ", with the solutions.\n" : "\n"));
    return site.problems.empty() ? exitPassed : exitFault;
}

} // namespace gpulab
