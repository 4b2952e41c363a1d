#include "authoring/new_exercise.h"

#include "classroom/file_tree.h"
#include "course/mistakes.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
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
}

void refuseTakenId(const Course& course, const std::string& id) {
    for (const Exercise* other : course.knownExercises()) {
        if (other->id == id) {
            throw UsageError(fmt::format("the course has {}/{}, and ids must differ across units.",
                                         other->unit, id));
        }
    }
}

/// Fills in the template's `files`, and removes those of a language that is not among `languages`.
void fitToLanguages(FileTree& files, const std::vector<Language>& languages) {
    const std::map<std::string, Language> onlyFor{
        {"kernel.cl", Language::OpenCl},
        {"host.cpp", Language::OpenCl},
        {variantsFile(Language::OpenCl), Language::OpenCl},
        {cudaFile, Language::Cuda},
        {variantsFile(Language::Cuda), Language::Cuda}};
    std::erase_if(files, [&](const auto& file) {
        const auto found = onlyFor.find(fs::path(file.first).filename());
        return found != onlyFor.end() && std::ranges::count(languages, found->second) == 0;
    });
    std::vector<std::string> names;
    std::vector<std::string> kernelFiles;
    for (const Language language : languages) {
        names.push_back(fmt::format("\"{}\"", nameOf(language)));
        kernelFiles.push_back(fmt::format("`{}` ({})", kernelFileOf(language), titleOf(language)));
    }
    fillIn(files, {{"LANGUAGES", fmt::format("{}", fmt::join(names, ", "))},
                   {"KERNEL_FILES", fmt::format("{}", fmt::join(kernelFiles, " or "))}});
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
    const std::string id = fs::path(path).filename();
    const Course course = fs::exists(root / "exercises/course.toml") ? loadCourse(root) : Course();
    refuseTakenId(course, id);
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
    fitToLanguages(files, course.languages);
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
