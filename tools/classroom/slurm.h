// Grading as a Slurm job array. Its tasks share the output folder with the command that waits.
#pragma once

#include "classroom/grader.h"

namespace gpulab {

/// Runs `command --task N` for each element of the array, and returns when all have ended. Returns
/// what sbatch said if it failed, or "". @throws MachineError if there is no sbatch.
std::string runOnSlurm(const Store& store, const std::vector<GradingTask>& tasks,
                       const std::vector<std::string>& command,
                       const std::vector<std::string>& sbatchOptions);

/// The share of element `index`.
std::vector<GradingTask> slurmShare(const Store& store, std::size_t index);

} // namespace gpulab
