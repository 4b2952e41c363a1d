#include "authoring/course_edit.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

namespace gpulab {

namespace {

/// The instructor's own text, comments included, with more entries.
std::string withEntries(const fs::path& file, const std::vector<std::string>& paths) {
    const std::string bytes =
        fs::exists(file) ? readFile(file) : "format = 1\ntitle = \"GPU programming\"\n";
    std::string text = decodeText(bytes);
    for (const std::string& path : paths) {
        text += fmt::format("\n[[exercise]]\npath = \"{}\"\n", path);
    }
    try {
        TomlTable::parse(text, file);
    } catch (const UsageError&) {
        throw UsageError(file.string() + " lists its exercises in a form that cannot be "
                                         "added to. Write each as an [[exercise]] table.");
    }
    if (bytes.find("\r\n") != bytes.npos) {
        for (std::size_t at = 0; (at = text.find('\n', at)) != text.npos; at += 2) {
            text.insert(at, "\r");
        }
    }
    return text;
}

bool isTaken(const fs::path& path) {
    std::error_code absent;
    return fs::exists(fs::symlink_status(path, absent));
}

} // namespace

Course courseOrEmpty(const fs::path& root) {
    return fs::exists(root / "exercises/course.toml") ? loadCourse(root) : Course{.root = root};
}

bool holdsOtherThan(const fs::path& file, const std::string& bytes) {
    return isTaken(file) &&
           (!fs::is_regular_file(file) || decodeText(readFile(file)) != decodeText(bytes));
}

FolderChanges addToCourse(const fs::path& root, const FileTree& files,
                          const std::vector<std::string>& paths) {
    const fs::path courseFile = fs::weakly_canonical(root / "exercises/course.toml");
    if (fs::is_symlink(courseFile)) { // One that leads somewhere has been followed.
        throw UsageError(courseFile.string() + " is a link to nothing. Mend or remove it.");
    }
    const std::string listing = withEntries(courseFile, paths);

    FolderChanges changes{.folder = root};
    if (!paths.empty()) {
        (fs::exists(courseFile) ? changes.updated : changes.added)
            .emplace_back("exercises/course.toml");
    }
    std::set<fs::path, std::greater<>> made; // A folder comes after what it holds.
    try {
        for (const auto& [name, text] : files) {
            if (isTaken(root / name)) {
                continue;
            }
            for (fs::path part = name; !part.empty() && !isTaken(root / part);) {
                made.insert(root / std::exchange(part, part.parent_path()));
            }
            writeFile(root / name, text);
            changes.added.push_back(name);
        }
        if (!paths.empty()) {
            writeFile(courseFile, listing);
        }
    } catch (const MachineError&) {
        for (const fs::path& path : made) {
            std::error_code ignored;
            fs::remove(path, ignored);
        }
        throw;
    }
    return changes;
}

} // namespace gpulab
