// What a container really grants, which is often less than the machine shows.
#include <gpulab/base/process.h>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace gpulab {
namespace {

/// This process's control group for `controller` and its ancestors, in versions 1 and 2.
std::vector<fs::path> controlGroups(const std::string& controller) {
    std::vector<fs::path> folders;
    std::ifstream list("/proc/self/cgroup");
    for (std::string line; std::getline(list, line);) {
        const std::size_t first = line.find(':');
        const std::size_t second = line.find(':', first + 1);
        const std::string names = line.substr(first + 1, second - first - 1);
        if (!names.empty() && ("," + names + ",").find("," + controller + ",") == names.npos) {
            continue;
        }
        folders.push_back(fs::path("/sys/fs/cgroup") / names);
        for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path()) {
            folders.push_back(folders.back() / part);
        }
    }
    return folders;
}

/// The number at `position` in a file, or infinity for "max", -1 and a missing file.
double limitIn(const fs::path& file, int position = 0) {
    std::ifstream in(file);
    double value = -1;
    for (int i = 0; i <= position; ++i) {
        in >> value;
    }
    return in && value > 0 ? value : INFINITY;
}

} // namespace

unsigned usableCores() {
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
    for (const fs::path& group : controlGroups("cpu")) {
        // fmin passes over the NaN that an absent quota gives.
        cores = std::fmin(cores, limitIn(group / "cpu.max") / limitIn(group / "cpu.max", 1));
        cores = std::fmin(cores, limitIn(group / "cpu.cfs_quota_us") /
                                     limitIn(group / "cpu.cfs_period_us"));
    }
    return std::max(1U, static_cast<unsigned>(cores));
}

std::size_t usableMemoryBytes() {
    auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const fs::path& group : controlGroups("memory")) {
        bytes = std::min(
            {bytes, limitIn(group / "memory.max"), limitIn(group / "memory.limit_in_bytes")});
    }
    return static_cast<std::size_t>(bytes);
}

} // namespace gpulab
