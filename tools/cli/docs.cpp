#include "authoring/site.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"

namespace gpulab {
namespace {

struct DocsOptions {
    fs::path out;
    SelectionOptions selection;
    bool solutions = false;
    bool untimed = false;
    bool fullReference = false;

    void declare(OptionParser parser) {
        parser.add("--out", out, "A new folder, or an earlier site").required();
        selection.declare(parser, "Only these exercises");
        parser.flag("--solutions", solutions, "With a page for each solution");
        parser.flag("--untimed", untimed, "Run no solution; plot what each job could reach");
        parser.flag("--full-reference", fullReference, "With the libraries that no exercise uses");
    }
};

int runDocs(const Invocation& call, const DocsOptions& options) {
    const SiteOptions site{.solutions = options.solutions,
                           .timed = !options.untimed,
                           .allowLeaks = options.selection.allowLeaks,
                           .fullReference = options.fullReference};
    const FolderChanges changes = publishSite(call.kit, call.run, call.courseOrShipped(),
                                              options.out, options.selection.ids, site);
    for (const std::string& warning : changes.warnings) {
        warn(warning);
    }
    for (const auto& [edited, newVersion] : changes.conflicts) {
        warn(edited + " was edited, so it is kept. Its new version is " + newVersion);
    }
    if (call.json) {
        print(changesJson(changes));
    } else {
        print("Wrote " + oneLine((options.out / "index.html").string()) +
              (options.solutions ? ", with the solutions.\n" : "\n"));
    }
    return changes.warnings.empty() ? exitPassed : exitFault;
}

} // namespace

void addDocsCommand(CommandLine& line) {
    line.add("docs", "Write the web site: lab sheets, manual and reference", runDocs);
}

} // namespace gpulab
