#include "judge/roofs.h"

#include "roofline/roof_file.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

namespace gpulab {

std::optional<Roof> storedRoof(const fs::path& folder, const std::string& name) {
    std::optional<Roof> newest;
    fs::file_time_type time = fs::file_time_type::min();
    std::error_code absent;
    for (const fs::path& file : fs::recursive_directory_iterator(folder, absent)) {
        try {
            if (file.extension() != ".json" || fs::last_write_time(file) <= time) {
                continue;
            }
            if (Roof roof = readRoof(file); roof.name == name) {
                newest = std::move(roof);
                time = fs::last_write_time(file);
            }
        } catch (const UsageError&) {
            continue; // measuredRoof() puts it aside.
        }
    }
    return newest;
}

Roof measuredRoof(const Kit& kit, const RunOptions& run, const fs::path& folder,
                  const DeviceFacts& device, bool again) {
    const std::string key = contentHash(fmt::format("{}\n{}\n{}\n{}", device.name, device.platform,
                                                    device.driver, device.computeUnits));
    const fs::path file = writableFolder(folder) / (key + ".json");
    const FileLock lock(folder / "lock", false, run.stop); // Two at once would each read half.
    if (!again && fs::exists(file)) {
        try {
            return readRoof(file);
        } catch (const UsageError&) {
            fs::rename(file, fs::path(file) += ".unreadable");
        }
    }
    run.progress("measuring the roof of " + device.name + ", once for this device and driver");
    const ProbeAnswer answer = probe(kit, run, ProbeTask::MeasureRoof);
    if (!answer.roof) {
        throw MachineError("the roof could not be measured: " + answer.error +
                           ". Run `gpulab doctor`.");
    }
    writeFile(file, roofToJson(*answer.roof));
    return *answer.roof;
}

} // namespace gpulab
