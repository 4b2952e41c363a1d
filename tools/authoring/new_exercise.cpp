#include "authoring/new_exercise.h"

#include "classroom/file_tree.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>
#include <gpulab/base/text.h>

#include <algorithm>

namespace gpulab {

namespace {

std::string titleFrom(std::string name) {
    std::ranges::replace_if(
        name, [](char c) { return c == '-' || c == '_'; }, ' ');
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    return name;
}

void refuseTakenName(const fs::path& root, const fs::path& path) {
    const std::string id = path.filename();
    if (!isPlainName(id) || !isPlainName(path.parent_path()) || id == "problem") {
        throw UsageError(fmt::format(
            "'{}' must be <unit>/<id>, such as 08-sorting/bitonic, in letters, digits, '-', '_' "
            "and '.'. The id cannot be 'problem'.",
            path.string()));
    }
    for (const char* part : {"exercises", "solutions"}) {
        if (const fs::path folder = root / part / path; fs::exists(fs::symlink_status(folder))) {
            throw UsageError(folder.string() + " exists. Choose another id.");
        }
    }
    if (!fs::exists(root / "exercises/course.toml")) {
        return;
    }
    for (const Exercise& other : loadCourse(root).exercises) {
        if (other.id == id) {
            throw UsageError(fmt::format("the course has {}/{}, and ids must differ across units.",
                                         other.unit, id));
        }
    }
}

/// The instructor's own text, comments included, with one more entry.
std::string withEntry(const fs::path& file, const std::string& path) {
    const std::string bytes =
        fs::exists(file) ? readFile(file) : "format = 1\ntitle = \"GPU programming\"\n";
    std::string text = decodeText(bytes);
    text +=
        fmt::format("{}\n[[exercise]]\npath = \"{}\"\n", text.ends_with('\n') ? "" : "\n", path);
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

} // namespace

FolderChanges addExercise(const Kit& kit, const fs::path& root, const std::string& path) {
    refuseTakenName(root, path);
    const fs::path courseFile = fs::weakly_canonical(root / "exercises/course.toml");
    if (fs::is_symlink(courseFile)) { // One that leads somewhere has been followed.
        throw UsageError(courseFile.string() + " is a link to nothing. Mend or remove it.");
    }
    const std::string listing = withEntry(courseFile, path);

    FileTree files;
    for (const fs::path part : {"exercises", "solutions"}) {
        addFiles(files, kit.data("templates") / "new" / part, part / path);
    }
    if (files.empty()) {
        throw MachineError("this kit was built from a handout, which has no template for "
                           "an exercise. Use a kit that was built from gpulab's own source.");
    }
    const std::string id = fs::path(path).filename();
    fillIn(files, {{"ID", id}, {"TITLE", titleFrom(id)}});

    FolderChanges changes{.folder = root};
    (fs::exists(courseFile) ? changes.updated : changes.added)
        .emplace_back("exercises/course.toml");
    try {
        for (const auto& [name, text] : files) {
            writeFile(root / name, text);
            changes.added.push_back(name);
        }
        writeFile(courseFile, listing);
    } catch (const MachineError&) {
        std::error_code ignored;
        fs::remove_all(root / "exercises" / path, ignored);
        fs::remove_all(root / "solutions" / path, ignored);
        throw;
    }
    return changes;
}

} // namespace gpulab
