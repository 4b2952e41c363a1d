// Grading as a Slurm job array. Its tasks share the output folder with the command that waits.
#pragma once

#include "classroom/grader.h"

namespace gpulab {

/// Runs `command --task N --tasks COUNT` for each element of the array, and returns when all have
/// ended. If the site refuses an array of that length, it tries shorter ones. Returns what sbatch
/// said if it failed. @throws MachineError if there is no sbatch.
std::optional<std::string> runOnSlurm(const Store& store, const std::vector<GradingTask>& tasks,
                                      const std::vector<std::string>& command,
                                      const std::vector<std::string>& sbatchOptions);

/// The share of element `index`, in an array of `count`.
std::vector<GradingTask> slurmShare(const Store& store, std::size_t index, std::size_t count);

} // namespace gpulab
