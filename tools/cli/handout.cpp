#include "authoring/publish.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

struct HandoutCommandOptions {
    fs::path folder;
    SelectionOptions selection;
    bool all = false;
    bool noKit = false;
    bool withKit = false;

    void declare(OptionParser parser) {
        parser.add("folder", folder, "A new folder, or an earlier handout").required();
        selection.declare(parser, "These exercises, besides those that it has");
        parser.flag("--all", all, "Every exercise, where there were only some")
            .excludes("--exercise");
        parser.flag("--no-kit", noKit, "Without the kit's source, where gpulab is installed");
        parser.flag("--with-kit", withKit, "With it again, after --no-kit").excludes("--no-kit");
    }
};

std::string fileListText(const char* label, const std::vector<std::string>& files) {
    const std::size_t shown = std::min<std::size_t>(files.size(), 20);
    std::string text;
    for (std::size_t i = 0; i < shown; ++i) {
        text += fmt::format("  {:8}{}\n", label, oneLine(files[i]));
    }
    if (files.size() > shown) {
        text += fmt::format("  {:8}{} more\n", label, files.size() - shown);
    }
    return text;
}

std::string handoutText(const HandoutOutcome& outcome) {
    const FolderChanges& changes = outcome.changes;
    std::string text;
    if (!outcome.isNew) {
        text = fileListText("added", changes.added) + fileListText("updated", changes.updated) +
               fileListText("removed", changes.removed);
    }
    for (const auto& [edited, newVersion] : changes.conflicts) {
        text += fmt::format("  {:8}{}, which was edited. The course's new version is {}\n", "kept",
                            oneLine(edited), oneLine(fs::path(newVersion).filename().string()));
    }
    for (const std::string& warning : changes.warnings) {
        text += wrapped("warning: " + warning, 2);
    }
    return text + fmt::format("{} has {}, and is up to date.{}\n", oneLine(changes.folder),
                              counted(outcome.exerciseCount, "exercise"),
                              outcome.isNew ? " Its README.md says how to start." : "");
}

int runHandout(const Invocation& call, const HandoutCommandOptions& given) {
    HandoutOptions options{.exercises = given.selection.ids,
                           .all = given.all,
                           .allowLeaks = given.selection.allowLeaks};
    if (given.noKit || given.withKit) {
        options.withKit = given.withKit;
    }
    const HandoutOutcome outcome =
        publishHandout(call.kit, call.run, call.courseOrShipped(), given.folder, options);
    print(call.json ? changesJson(outcome.changes) : handoutText(outcome));
    return exitPassed;
}

} // namespace

void addHandoutCommand(CommandLine& line) {
    line.add("handout", "Write the course for students, or update a copy", runHandout);
}

} // namespace gpulab
