#include "ranks/launcher.h"

#include <toolchain.h>

#include <iterator>
#include <sstream>

namespace gpulab::ranks {

std::vector<std::string> launcherWords() {
    std::istringstream stream(environmentValue("GPULAB_LAUNCHER"));
    const std::vector<std::string> words(std::istream_iterator<std::string>{stream}, {});
    return words.empty() ? std::vector<std::string>{toolchain::launcher} : words;
}

Command onRanks(int count, std::vector<std::string> arguments,
                const std::filesystem::path& scratch) {
    Command command{.arguments = std::move(arguments), .wrapper = launcherWords()};
    command.wrapper.insert(command.wrapper.end(), {"-n", std::to_string(count)});

    // Variables, not flags: other launchers ignore them. The user's own values win.
    const std::pair<const char*, std::string> settings[] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        // Open MPI 4, then 5.
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"PRTE_MCA_hwloc_default_binding_policy", "none"},
        {"OMPI_MCA_mpi_yield_when_idle", "1"},
        // The ranks are on one machine, which then needs no ssh and no search for networks.
        {"OMPI_MCA_plm_rsh_agent", "false"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_btl_vader_backing_directory", scratch},
        // Containers forbid single copies, and they overrun the buffer of a truncated message.
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
        {"OMPI_MCA_smsc", "^cma,knem,xpmem"},
        {"OMP_NUM_THREADS", "1"},
        {"OMP_PROC_BIND", "false"}};
    for (const auto& [name, value] : settings) {
        command.environment[name] = environmentValue(name, value);
    }
    command.environment["TMPDIR"] = scratch;
    return command;
}

} // namespace gpulab::ranks
