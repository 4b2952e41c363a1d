#include "classroom/slurm.h"

#include "report/text.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

#include <sstream>

namespace gpulab {

namespace {

constexpr std::size_t longestArray = 500; // Slurm's default limit is 1001.

} // namespace

std::string runOnSlurm(const Store& store, const std::vector<GradingTask>& tasks,
                       const std::vector<std::string>& command,
                       const std::vector<std::string>& sbatchOptions) {
    if (detail::findProgram("sbatch").empty()) {
        throw detail::MachineError(
            "sbatch is not installed. Run this on a cluster's login node, or use --jobs.");
    }
    // Students' names are in this list, and never in the script.
    std::string list;
    for (const GradingTask& task : tasks) {
        list += fmt::format("{} {}\n", task.exercise, task.student);
    }
    const fs::path folder = store.state("slurm");
    detail::writeFile(folder / "tasks", list, detail::Flush::ToDisk);
    std::string script = "#!/bin/sh\nexec";
    for (const std::string& word : command) {
        script += " " + shellWord(word);
    }
    detail::writeFile(folder / "grade.sh", script + " --task \"$SLURM_ARRAY_TASK_ID\"\n");

    detail::Command sbatch{
        .arguments = {"sbatch", "--wait", "--parsable", "--job-name=gpulab-grade",
                      "--output=%A-%a.log",
                      fmt::format("--array=0-{}", std::min(tasks.size(), longestArray) - 1)},
        .folder = folder,
        .limits = {.time = std::chrono::hours(24 * 30)}};
    sbatch.arguments.insert(sbatch.arguments.end(), sbatchOptions.begin(), sbatchOptions.end());
    sbatch.arguments.emplace_back("grade.sh");
    detail::Process waiting(sbatch);
    try {
        const detail::Outcome outcome = waiting.finish();
        return outcome.succeeded()
                   ? ""
                   : fmt::format("sbatch ended with status {}: {}. The tasks' logs are in {}.",
                                 outcome.code, oneLine(outcome.output.substr(0, 500)),
                                 folder.string());
    } catch (const detail::Interrupted&) {
        std::fputs(fmt::format("\ngpulab: the array runs on, and the next run takes its results. "
                               "`scancel {}` ends it.\n",
                               std::strtoul(waiting.takeOutput().c_str(), nullptr, 10))
                       .c_str(),
                   stderr);
        throw;
    }
}

std::vector<GradingTask> slurmShare(const Store& store, std::size_t index) {
    std::istringstream list(detail::readFile(store.state("slurm") / "tasks"));
    std::vector<GradingTask> share;
    GradingTask task;
    for (std::size_t line = 0; list >> task.exercise >> task.student; ++line) {
        share.insert(share.end(), line % longestArray == index ? 1 : 0, task);
    }
    return share;
}

} // namespace gpulab
