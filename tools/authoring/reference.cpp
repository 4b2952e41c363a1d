#include "authoring/reference.h"

#include <gpulab/base/text.h>

namespace gpulab {

namespace {

/// All that a student reads or writes. Only the judge has a use for what problem.cpp includes.
std::string studentsText(const Exercise& view) {
    std::vector<fs::path> files{view.folder / "README.md"};
    for (const std::string& name : view.files) {
        files.insert(files.end(), {view.folder / name, view.solutionFolder / name});
    }
    for (const auto& [name, file] : view.problemFiles()) {
        if (file.extension() == ".h") {
            files.push_back(file);
        }
    }
    std::string text;
    for (const fs::path& file : files) {
        text += fs::is_regular_file(file) ? decodeText(readFile(file)) : "";
    }
    return text;
}

void addWithIncludes(FileTree& used, std::string name, const FileTree& headers, Language language) {
    // The first includes the second in CUDA, and is then nothing more.
    const std::string openCl = "gpulab/exercise.h";
    const std::string cuda = "gpulab/cuda_exercise.h";
    if (name == openCl || name == cuda) {
        name = language == Language::Cuda ? cuda : openCl;
    }
    const std::string& text = headers.at(name);
    if (!used.emplace(name, text).second) {
        return;
    }
    for (const auto& [other, bytes] : headers) {
        if (text.find("\n#include <" + other + ">") != text.npos) {
            addWithIncludes(used, other, headers, language);
        }
    }
}

} // namespace

FileTree libraryHeaders(const Kit& kit) {
    FileTree headers;
    addFiles(headers, kit.root / "include/gpulab-kit", "");
    return headers;
}

FileTree headersUsedBy(const std::vector<Exercise>& exercises, const FileTree& headers) {
    FileTree used;
    for (const Exercise& exercise : exercises) {
        for (const Exercise& view : exercise.inEachLanguage()) {
            const std::string text = studentsText(view);
            for (const auto& [name, bytes] : headers) {
                if (text.find(name) != text.npos) {
                    addWithIncludes(used, name, headers, view.language());
                }
            }
        }
    }
    return used;
}

} // namespace gpulab
