#include "authoring/demo.h"

#include "backends/engine_process.h"
#include "backends/program_build.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

namespace gpulab {

std::optional<std::string> demoPageOf(const Kit& kit, const RunOptions& run,
                                      const Exercise& exercise) {
    const fs::path folder = exercise.folder / demoFolder;
    std::map<Language, std::set<std::string>> sources;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
        if (isProgramSource(file) && !file.filename().string().starts_with('.')) {
            sources[file.extension() == ".cu" ? Language::Cuda : Language::OpenCl].insert(
                file.filename());
        }
    }
    if (sources.empty()) {
        return std::nullopt;
    }
    if (const auto problem = engineProblem(kit)) {
        throw MachineError("to show " + folder.string() + ", " + *problem);
    }
    // It runs in its own folder, so that it finds its kernels and the page has no path in it.
    const ScratchFolder scratch;
    const fs::path page = scratch.path() / "demo.html";
    Command command{.arguments = {kit.root / "bin/gpulab", "run", "--html", page},
                    .folder = folder,
                    .limits = {.time = Seconds(300)},
                    .stop = run.stop};
    const auto own = sources.find(exercise.language());
    for (const std::string& name : (own != sources.end() ? own : sources.begin())->second) {
        command.arguments.push_back(name.starts_with('-') ? "./" + name : name);
    }
    const ProcessResult outcome = runCommand(command);
    std::string html = fs::exists(page) ? readFile(page) : "";
    if (html.find("<details class=\"stepper\"") == html.npos) {
        throw UsageError(fmt::format("{} has nothing to step through. `gpulab run` says there:\n{}",
                                     folder.string(), firstBytes(outcome.output, 2000)));
    }
    return html;
}

} // namespace gpulab
