#include "classroom/file_tree.h"

#include "classroom/names.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

namespace gpulab {

void addFiles(FileTree& tree, const fs::path& from, const fs::path& to) {
    if (fs::is_regular_file(from)) {
        tree[to.lexically_normal()] = readFile(from);
    } else if (fs::is_directory(from)) {
        for (const fs::path& below : fs::directory_iterator(from)) {
            if (!isClutter(below.filename().string() + (fs::is_directory(below) ? "/file" : "")) &&
                !fs::exists(below / "CMakeCache.txt")) {
                addFiles(tree, below, to / below.filename());
            }
        }
    }
}

void addCourseFiles(FileTree& tree, const Course& course, const fs::path& from) {
    const fs::path below = from.lexically_relative(course.root);
    if (*below.begin() == "..") {
        throw UsageError(from.string() + " lies outside the course. Move it into " +
                         (course.root / "exercises").string());
    }
    addFiles(tree, from, below);
}

FileTree kitSource(const Kit& kit) {
    FileTree tree;
    for (const char* part : {"CMakeLists.txt", "LICENSE", "common", "tools"}) {
        addFiles(tree, kit.source() / part, part);
    }
    std::erase_if(tree, [](const auto& file) {
        const std::string& path = file.first;
        return path.starts_with("tools/bench/") || path == "tools/run-tests" ||
               path == "tools/sanitize" || path == "tools/try-systems" ||
               path.starts_with("tools/authoring/templates/new/");
    });
    return tree;
}

void fillIn(FileTree& tree, const std::map<std::string, std::string>& values) {
    for (auto& [path, text] : tree) {
        for (std::size_t at = 0; (at = text.find('@', at)) != text.npos;) {
            const std::size_t end = text.find('@', at + 1);
            const auto value =
                end == text.npos ? values.end() : values.find(text.substr(at + 1, end - at - 1));
            if (value == values.end()) {
                ++at;
            } else {
                text.replace(at, end + 1 - at, value->second);
                at += value->second.size();
            }
        }
    }
}

} // namespace gpulab
