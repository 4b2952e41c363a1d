#include "classroom/settle.h"

#include "classroom/graded_languages.h"
#include "classroom/names.h"
#include "classroom/submitted_files.h"
#include "course/submission.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

struct NamedFile {
    AttemptFile file;
    Attempt* attempt = nullptr; ///< Null for a file on this machine.
};

/// By its whole path, or by the end of its path if that fits only one file.
std::optional<NamedFile> findHandedIn(const std::vector<Attempt*>& attempts,
                                      const std::string& path) {
    for (Attempt* attempt : attempts) {
        const AttemptFile* found = nullptr;
        std::vector<std::string> endings;
        for (const AttemptFile& file : attempt->files) {
            if (caseFolded(file.path) == caseFolded(path)) {
                return NamedFile{file, attempt};
            }
            if (caseFolded(file.path).ends_with("/" + caseFolded(path))) {
                endings.push_back(file.path);
                found = &file;
            }
        }
        if (endings.size() > 1) {
            throw UsageError(
                fmt::format("--file {} could be {}. Write one of those.", path, listed(endings)));
        }
        if (found != nullptr) {
            return NamedFile{*found, attempt};
        }
    }
    return std::nullopt;
}

NamedFile findNamed(const std::vector<Attempt*>& attempts, const std::string& path, Texts& texts) {
    if (std::optional<NamedFile> found = findHandedIn(attempts, path)) {
        return *found;
    }
    if (!fs::is_regular_file(path)) {
        std::vector<std::string> paths;
        for (const AttemptFile& file : attempts[0]->files) {
            paths.push_back(file.path);
        }
        throw UsageError(fmt::format(
            "--file {} is neither a file on this machine nor source code that was handed in{}",
            path, paths.empty() ? "" : ". That is: " + listed(paths)));
    }
    if (fs::file_size(path) > maxSourceBytes) {
        throw UsageError("--file " + path + " is larger than the limit of 1 MiB");
    }
    const std::string text = decodeText(readFile(path));
    if (text.find('\0') != text.npos) {
        throw UsageError("--file " + path + " is not text. Unpack it, and name the source file.");
    }
    return {{baseNameOf(path), texts.add(text)}};
}

std::string roleFor(const AttemptFile& file, const Exercise& inAnyLanguage, const Texts& texts) {
    const Exercise exercise = inAnyLanguage.in(Language::OpenCl);
    const std::string plain = plainFileName(baseNameOf(file.path));
    if (const auto same = std::ranges::find(exercise.files, plain, plainFileName);
        same != exercise.files.end()) {
        return *same;
    }
    if (exercise.hasKernels() && isCudaSource(file.path, texts[file.hash])) {
        return cudaFile;
    }
    const std::string ending = definesKernel(texts[file.hash]) ? ".cl" : extensionOf(plain);
    if (file.name.empty() && std::ranges::count(exercise.files, ending, extensionOf) != 1) {
        throw UsageError(fmt::format("say which file {0} is, as in --file {1}={0}", file.path,
                                     exercise.files[0]));
    }
    return file.name.empty() ? *std::ranges::find(exercise.files, ending, extensionOf) : file.name;
}

} // namespace

void settle(const std::vector<Attempt*>& attempts, const std::vector<std::string>& paths,
            const Exercise& exercise, Texts& texts, int run) {
    Attempt* attempt = nullptr;
    std::string folder;
    PickedFiles picked;
    for (const std::string& argument : paths) {
        const std::string lead = argument.substr(0, argument.find('='));
        const bool hasRole =
            lead != argument && std::ranges::count(exercise.knownFiles(), lead) > 0;
        const auto [file, source] =
            findNamed(attempts, argument.substr(hasRole ? lead.size() + 1 : 0), texts);
        const std::string name = hasRole ? lead : roleFor(file, exercise, texts);
        if (!exercise.offers(languageOfFile(name))) {
            throw UsageError(fmt::format("--file {} would be graded as {}, but {}", argument, name,
                                         exercise.offerText()));
        }
        if (!picked.files.emplace(name, file.hash).second) {
            throw UsageError("--file names two files for " + name);
        }
        picked.notes.push_back(
            fmt::format("{} was graded as {}, by the instructor's choice", file.path, name));
        // An earlier attempt's host.cpp goes with the latest kernel.
        const bool leads = exercise.requiresFile(name) || source == attempts[0];
        if (attempt == nullptr && source != nullptr && leads) {
            attempt = source;
            folder = parentOf(file.path);
        }
    }
    if (attempt == nullptr) {
        attempt = attempts[0];
    }

    // Only the languages that are named are graded.
    const std::set<Language> languages = languagesOf(picked.files);
    for (const std::string& name : exercise.knownFiles()) {
        const auto sibling = std::ranges::find_if(attempt->files, [&](const AttemptFile& file) {
            return !folder.empty() && parentOf(file.path) == folder &&
                   plainFileName(baseNameOf(file.path)) == plainFileName(name);
        });
        const bool handedIn = std::ranges::count(attempt->files, name, &AttemptFile::name) > 0;
        if (picked.files.contains(name) || !languages.contains(languageOfFile(name))) {
            continue;
        }
        if (sibling != attempt->files.end()) {
            if (!sibling->untouched || sibling->name.empty()) {
                picked.files[name] = sibling->hash;
            }
        } else if (attempt->picked.files.contains(name)) {
            picked.files[name] = attempt->picked.files[name];
        } else if (attempt->picked.ambiguous.contains(name) ||
                   (!handedIn && exercise.requiresFile(name))) {
            throw UsageError(
                fmt::format("name the file for {} too, with another --file. The course's own is {}",
                            name, (exercise.folder / name).string()));
        }
    }
    attempt->picked = std::move(picked);
    attempt->settled = run;
}

} // namespace gpulab
