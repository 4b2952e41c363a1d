#include "backends/kit.h"

#include <gpulab/base/errors.h>
#include <gpulab/jit/compile_cache.h>

namespace gpulab {
namespace {

fs::path shippedFolder(const Kit& kit, const char* part, const char* expectedFile) {
    const fs::path pointer = kit.data("checkout"); // Only a build tree has one.
    const fs::path folder = fs::exists(pointer) ? fs::path(readFile(pointer)) : kit.data(part);
    if (!fs::exists(folder / expectedFile)) {
        throw MachineError(std::string("the kit's ") + part + " is not in " + folder.string() +
                           ". Build or install the kit again.");
    }
    return folder;
}

} // namespace

Kit Kit::locate() {
    return {.root = fs::read_symlink("/proc/self/exe").parent_path().parent_path(),
            .cache = defaultCacheFolder()};
}

fs::path Kit::kernelCache() const {
    return fs::absolute(environmentValue("POCL_CACHE_DIR", cache / "pocl"));
}

fs::path Kit::source() const {
    return shippedFolder(*this, "source", "tools/setup.sh");
}

fs::path Kit::shippedCourse() const {
    return shippedFolder(*this, "course", "exercises/course.toml");
}

} // namespace gpulab
