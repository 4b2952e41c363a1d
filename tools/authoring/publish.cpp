#include "authoring/publish.h"

#include "authoring/handout.h"
#include "authoring/kept_folder.h"
#include "authoring/prerequisites.h"
#include "authoring/student_kit.h"
#include "classroom/output_file.h"

#include <gpulab/base/errors.h>

#include <algorithm>

namespace gpulab {

namespace {

/// The ids that the handout is limited to, or none for the whole course. An update never releases
/// an exercise that was not named, and never takes one back.
std::vector<std::string> handoutSelection(const Course& course, const fs::path& out,
                                          const KeptFolder& folder, const HandoutOptions& options) {
    course.named(options.exercises); // Throws for an unknown id.
    const bool noneNamed = options.exercises.empty();
    const bool whole = folder.selection().empty() && (noneNamed || fs::exists(out / handoutRecord));
    const bool courseIsAHandout = fs::exists(course.root / handoutRecord);
    if (options.all || whole || (noneNamed && courseIsAHandout)) {
        return {};
    }
    std::vector<std::string> ids;
    for (const Exercise& exercise : course.exercises) {
        if (std::ranges::count(folder.selection(), exercise.id) > 0 ||
            std::ranges::count(options.exercises, exercise.id) > 0) {
            ids.push_back(exercise.id);
        }
    }
    if (ids.empty()) {
        throw UsageError("the course has none of the exercises that " + out.string() +
                         " was made with. Name some, or pass --all.");
    }
    return ids;
}

/// Unless the options say, an update leaves that as it was, and a copy of a handout follows it.
bool carriesKit(const Course& course, const KeptFolder& folder, const HandoutOptions& options) {
    if (options.withKit) {
        return *options.withKit;
    }
    if (isHandout(course)) {
        return fs::exists(course.root / quickstartScript);
    }
    const std::vector<std::string> earlier = folder.paths();
    return earlier.empty() || std::ranges::count(earlier, quickstartScript) > 0;
}

} // namespace

HandoutOutcome publishHandout(const Kit& kit, const RunOptions& run, const Course& course,
                              const fs::path& out, const HandoutOptions& options) {
    KeptFolder folder(out, handoutRecord);
    refuseCourseFolder(course, out);
    // A student's gpulab may have outlived its source, and needs none to update a copy.
    const fs::path source = isHandout(course) ? course.root : kit.source();
    refuseToWriteInto({source / "common", source / "docs", source / "tools"}, out);
    if (fs::exists(out / "solutions")) {
        throw UsageError(out.string() + " has a folder `solutions`, which would go to students "
                                        "with it. Move that, or name another folder.");
    }
    const std::vector<std::string> selection = handoutSelection(course, out, folder, options);
    Course released = course;
    released.exercises = course.named(selection);

    FileTree files =
        handoutOf(kit, course, released.exercises, carriesKit(course, folder, options));
    // A user's own settings for the editor never stand in the way of a handout.
    auto editorTasks = files.extract(editorTasksFile);
    // A student's copy may have lost its record. Its edits are kept, as in any update.
    if (!fs::exists(out / "exercises/course.toml")) {
        folder.refuseOthersFiles(files);
    }
    const fs::file_status settings = fs::symlink_status((out / editorTasksFile).parent_path());
    if (!fs::exists(settings) || fs::is_directory(settings)) {
        files.insert(std::move(editorTasks));
    }
    if (!options.allowLeaks) {
        run.progress("looking for the solutions' lines");
        refuseLeaks(course, files);
    }
    const bool isNew = !fs::exists(out / handoutRecord);
    const std::vector<std::string> earlier = folder.paths();
    FolderChanges changes = folder.update(files, selection);
    for (const std::string& path : earlier) {
        if (!files.contains(path) && path != editorTasksFile && fs::exists(out / path)) {
            changes.warnings.push_back(
                path + " is no longer part of the handout. It was edited, so it is kept." +
                (path.starts_with("tools/") ? " Move it away before you build the kit." : ""));
        }
    }
    for (const Exercise& exercise : released.exercises) {
        std::ranges::copy(unmetPrerequisites(released, exercise),
                          std::back_inserter(changes.warnings));
    }
    return {std::move(changes), released.exercises.size(), isNew};
}

} // namespace gpulab
