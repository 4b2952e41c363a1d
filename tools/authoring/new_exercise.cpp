#include "authoring/new_exercise.h"

#include "authoring/course_edit.h"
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

} // namespace

FolderChanges addExercise(const Kit& kit, const fs::path& root, const std::string& path) {
    refuseTakenName(root, path);
    const std::string id = fs::path(path).filename();
    const Course course = courseOrEmpty(root);
    refuseTakenId(course, id);

    FileTree files;
    for (const fs::path part : {"exercises", "solutions"}) {
        addFiles(files, kit.data("templates") / "new" / part, part / path);
    }
    if (files.empty()) {
        throw MachineError("this kit was built from an autograder's package, which has no "
                           "template for an exercise. Use one from gpulab's own source.");
    }
    fitToLanguages(files, course.languages);
    fillIn(files, {{"ID", id}, {"TITLE", titleFrom(id)}});
    return addToCourse(root, files, {path});
}

} // namespace gpulab
