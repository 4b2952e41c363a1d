#include "authoring/prerequisites.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

std::vector<std::string> unmetPrerequisites(const Course& course, const Exercise& exercise) {
    const auto position = [&](const std::string& id) {
        return std::ranges::find(course.exercises, id, &Exercise::id);
    };
    std::vector<std::string> warnings;
    for (const std::string& id : exercise.prerequisites) {
        if (position(id) >= position(exercise.id)) {
            warnings.push_back(
                fmt::format("{} builds on {}, which course.toml {}.", exercise.id, id,
                            position(id) == course.exercises.end() ? "leaves out" : "puts later"));
        }
    }
    return warnings;
}

} // namespace gpulab
