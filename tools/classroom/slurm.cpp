#include "classroom/slurm.h"

#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>

namespace gpulab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GradingTask, student, exercise, files) // NOLINT

namespace {

constexpr std::size_t maxArrayLength = 1000; // Slurm's default limit is 1001.

/// sbatch prints the number of a job that it has accepted, on a line of its own.
bool isRefusedAsTooLong(const std::string& output) {
    static const std::regex accepted(R"((^|\n)\d+[;\n])");
    static const std::regex tooLong("job array|MaxSubmit|job submit limit");
    return !std::regex_search(output, accepted) && std::regex_search(output, tooLong);
}

ProcessResult submitAndWait(const fs::path& folder, std::size_t length,
                            const std::vector<std::string>& sbatchOptions) {
    Command sbatch{.arguments = {"sbatch", "--wait", "--parsable", "--job-name=gpulab-grade",
                                 "--output=%A-%a.log", fmt::format("--array=0-{}", length - 1)},
                   .folder = folder,
                   .limits = {.time = std::chrono::hours(24 * 30)}};
    sbatch.arguments.insert(sbatch.arguments.end(), sbatchOptions.begin(), sbatchOptions.end());
    sbatch.arguments.emplace_back("grade.sh");
    Process waiting(sbatch);
    try {
        return waiting.finish();
    } catch (const Interrupted&) {
        std::fputs(fmt::format("\ngpulab: the array runs on, and the next run takes its results. "
                               "`scancel {}` ends it.\n",
                               std::strtoul(waiting.takeOutput().c_str(), nullptr, 10))
                       .c_str(),
                   stderr);
        throw;
    }
}

} // namespace

std::optional<std::string> runOnSlurm(const Store& store, const std::vector<GradingTask>& tasks,
                                      const std::vector<std::string>& command,
                                      const std::vector<std::string>& sbatchOptions) {
    if (findProgram("sbatch").empty()) {
        throw MachineError(
            "sbatch is not installed. Run this on a cluster's login node, or use --jobs.");
    }
    // Students' names are in this list, and never in the script.
    const fs::path folder = store.state("slurm");
    writeFile(folder / "tasks", nlohmann::json(tasks).dump(), Flush::ToDisk);
    std::string script = "#!/bin/sh\nexec";
    for (const std::string& word : command) {
        script += " " + shellWord(word);
    }
    writeFile(folder / "grade.sh", script +
                                       " --task $((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))"
                                       " --tasks \"$SLURM_ARRAY_TASK_COUNT\"\n");

    // Limits on arrays and on jobs are set for the site, the account and the partition. Only sbatch
    // knows them all.
    std::size_t length = std::min(tasks.size(), maxArrayLength);
    ProcessResult outcome = submitAndWait(folder, length, sbatchOptions);
    while (!outcome.succeeded() && length > 1 &&
           isRefusedAsTooLong(outcome.output.substr(0, 2000))) {
        length /= 2;
        outcome = submitAndWait(folder, length, sbatchOptions);
    }
    if (outcome.succeeded()) {
        return std::nullopt;
    }
    return fmt::format("sbatch ended with status {}: {}. The tasks' logs are in {}.", outcome.code,
                       oneLine(firstBytes(outcome.output, 500)), folder.string());
}

std::vector<GradingTask> slurmShare(const Store& store, std::size_t index, std::size_t count) {
    const auto tasks = nlohmann::json::parse(readFile(store.state("slurm") / "tasks"));
    std::vector<GradingTask> share;
    for (std::size_t i = index; i < tasks.size(); i += count) {
        share.push_back(tasks[i]);
    }
    return share;
}

} // namespace gpulab
