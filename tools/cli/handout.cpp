#include "authoring/handout.h"

#include "authoring/completeness.h"
#include "authoring/kept_folder.h"
#include "classroom/output_file.h"
#include "cli/commands.h"
#include "result/units.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

/// The ids that the handout is limited to, or none. Running it again never releases an exercise
/// that was not named, and never takes one back.
std::vector<std::string> selectionFor(const Options& options, const Course& course,
                                      const KeptFolder& folder) {
    const std::vector<Exercise> named = course.named(options.ids);
    const bool whole = folder.selection().empty() &&
                       (options.ids.empty() || fs::exists(fs::path(options.out) / handoutRecord));
    const bool released = options.ids.empty() && fs::exists(course.root / handoutRecord);
    if (options.all || whole || released) {
        return {};
    }
    std::vector<std::string> ids;
    for (const Exercise& exercise : course.exercises) {
        if (std::ranges::count(folder.selection(), exercise.id) > 0 ||
            std::ranges::count(options.ids, exercise.id) > 0) {
            ids.push_back(exercise.id);
        }
    }
    if (ids.empty()) {
        throw UsageError("the course has none of the exercises that " + options.out +
                         " was made with. Name some, or pass --all.");
    }
    return ids;
}

std::string handoutSummary(const FolderChanges& changes, std::size_t exercises, bool fresh) {
    std::string text;
    for (const auto& [word, files] : {std::pair{"added", &changes.added},
                                      {"updated", &changes.updated},
                                      {"removed", &changes.removed}}) {
        for (std::size_t i = 0; !fresh && i < std::min<std::size_t>(files->size(), 20); ++i) {
            text += fmt::format("  {:8}{}\n", word, oneLine((*files)[i]));
        }
        text += !fresh && files->size() > 20
                    ? fmt::format("  {:8}{} more\n", word, files->size() - 20)
                    : "";
    }
    for (const auto& [kept, aside] : changes.conflicts) {
        text += fmt::format("  {:8}{}, which was edited. The course's new version is {}\n", "kept",
                            oneLine(kept), oneLine(fs::path(aside).filename().string()));
    }
    for (const std::string& warning : changes.warnings) {
        text += wrapped("warning: " + warning, 2);
    }
    return text + fmt::format("{} has {}, and is up to date.{}\n", oneLine(changes.folder),
                              counted(exercises, "exercise"),
                              fresh ? " Its README.md says how to start." : "");
}

} // namespace

int runHandout(const Invocation& call) {
    const Options& options = call.options;
    const Course course = call.courseOrShipped();
    KeptFolder folder(options.out, handoutRecord);
    refuseCourseFolder(course, options.out);
    const fs::path source = call.kit.source();
    refuseToWriteInto({source / "common", source / "docs", source / "tools"}, options.out);
    if (fs::exists(fs::path(options.out) / "solutions")) {
        throw UsageError(options.out + " has a folder `solutions`, which would go to "
                                       "students with it. Move that, or name another folder.");
    }
    const std::vector<std::string> selection = selectionFor(options, course, folder);
    Course part = course;
    part.exercises = course.named(selection);

    const FileTree files = handoutOf(call.kit, course, part.exercises);
    // A student's copy may have lost its record. Its edits are kept, as in any update.
    if (!fs::exists(fs::path(options.out) / "exercises/course.toml")) {
        folder.refuseOthersFiles(files);
    }
    if (!options.allowLeaks) {
        call.run.progress("looking for the solutions' lines");
        refuseLeaks(course, files);
    }
    const bool fresh = !fs::exists(fs::path(options.out) / handoutRecord);
    FolderChanges changes = folder.update(files, selection);
    for (const Exercise& exercise : part.exercises) {
        std::ranges::copy(unmetPrerequisites(part, exercise), std::back_inserter(changes.warnings));
    }
    Invocation::print(options.json ? changesJson(changes)
                                   : handoutSummary(changes, part.exercises.size(), fresh));
    return exitPassed;
}

} // namespace gpulab
