#include "judge/kit.h"

#include "course/toml_table.h"

#include <gpulab/detail/errors.h>
#include <toolchain.h>

#include <unistd.h>

namespace gpulab {
namespace {

using detail::environmentValue;

std::string environmentOr(const char* name, const std::string& fallback) {
    const std::string value = environmentValue(name);
    return value.empty() ? fallback : value;
}

TomlTable entryOf(const fs::path& file, const char* list, const std::string& id) {
    std::vector<std::string> ids;
    for (const TomlTable& entry : TomlTable::read(file).tables(list)) {
        if (ids.emplace_back(entry.text("id")) == id) {
            return entry;
        }
    }
    throw detail::UsageError("there is no " + std::string(list) + " '" + id + "'" +
                             suggestion(id, {ids.begin(), ids.end()}));
}

} // namespace

Kit Kit::locate() {
    const std::string home = environmentValue("HOME");
    const fs::path caches = environmentOr("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
    const fs::path usual = caches.empty()
                               ? fs::temp_directory_path() / ("gpulab-" + std::to_string(getuid()))
                               : caches / "gpulab";
    return {.root = fs::read_symlink("/proc/self/exe").parent_path().parent_path(),
            .cache = fs::absolute(environmentOr("GPULAB_CACHE", usual)),
            .deviceSelector = environmentValue("GPULAB_DEVICE")};
}

fs::path Kit::kernelCache() const {
    return fs::absolute(environmentOr("POCL_CACHE_DIR", cache / "pocl"));
}

std::map<std::string, std::string> Kit::driverEnvironment() const {
    // PoCL starts a thread for each core that it sees, whatever a container's quota may be.
    const std::string threads =
        environmentOr("POCL_MAX_PTHREAD_COUNT", std::to_string(detail::usableCores()));
    return {{"GPULAB_DEVICE", deviceSelector},
            {"POCL_CACHE_DIR", kernelCache()},
            {"POCL_MAX_PTHREAD_COUNT", threads}};
}

GpuModel Kit::gpuModel(const std::string& id) const {
    const TomlTable entry = entryOf(data("gpu-models.toml"), "model", id);
    const auto read = [&](const char* key, int most) {
        return static_cast<std::uint32_t>(entry.wholeNumber(key, 1, most));
    };
    return {id,
            read("warp-width", 128),
            read("sector-bytes", 256),
            read("banks", 64),
            read("bank-bytes", 16),
            read("max-group-size", 4096),
            read("local-bytes", 1 << 20)};
}

Roof Kit::namedGpu(const std::string& id) const {
    const TomlTable entry = entryOf(data("gpus.toml"), "gpu", id);
    return statedRoof(
        entry.text("name"),
        peakFromCores(entry.number("cores", 1, 1e9), entry.number("clock-ghz", 0.001, 100)),
        entry.number("bandwidth-gbs", 0.001, 1e9));
}

std::string hostCompiler() {
    return environmentOr("GPULAB_CXX", toolchain::compiler);
}

std::string oclgrindProgram() {
    return environmentOr("GPULAB_OCLGRIND", toolchain::oclgrind);
}

std::string simulatorProblem(const Kit& kit) {
    const std::string cure = ". Install the packages oclgrind and liboclgrind-dev (or build "
                             "Oclgrind and put its prefix in CMAKE_PREFIX_PATH), then run "
                             "tools/quickstart again.";
    if (detail::findProgram(oclgrindProgram()).empty()) {
        return "Oclgrind is not installed" + cure;
    }
    return fs::exists(kit.plugin()) ? "" : "gpulab was built without its Oclgrind plugin" + cure;
}

} // namespace gpulab
