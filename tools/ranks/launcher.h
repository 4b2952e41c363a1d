// Starts a program on ranks, with the system's launcher.
#pragma once

#include <gpulab/base/process.h>

namespace gpulab::ranks {

/// The words of `GPULAB_LAUNCHER`, or else the launcher of the MPI that the kit was built with.
std::vector<std::string> launcherWords();

/// It works as root, in a container and on fewer cores than ranks. All that MPI writes goes into
/// `scratch`, so that nothing is left when the ranks are killed.
Command onRanks(int count, std::vector<std::string> arguments,
                const std::filesystem::path& scratch);

} // namespace gpulab::ranks
