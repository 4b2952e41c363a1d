#include "course/private_cases.h"

namespace gpulab {

PrivateCases readPrivateCases(const Exercise& exercise) {
    PrivateCases found{exercise.solutionFolder / "private.toml"};
    if (!fs::exists(found.file)) {
        return found;
    }
    const TomlTable file = TomlTable::read(found.file);
    file.allowOnly({"format", "cases", "visibility"});
    found.cases = file.texts("cases");
    const auto visibility =
        visibilityNamed(file.text("visibility", std::string(nameOf(found.visibility))));
    if (!visibility) {
        file.fail("visibility", "must be visible, after_due_date, after_published or hidden");
    }
    found.visibility = *visibility;
    return found;
}

} // namespace gpulab
